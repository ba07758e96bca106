package figure

import (
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// Style is how a series is drawn.
type Style int

// The styles.
const (
	Line Style = iota
	Dashed
	// LinePoints joins points and marks each.
	LinePoints
	Points
	Rings
	Crosses
	// Dots are small and faint, for clouds of thousands.
	Dots
	// Segments joins the first point to the second, the third to the fourth, and so on.
	Segments
)

// Series is a sequence of points. Those that the axes cannot show, such as NaN, are left out.
type Series struct {
	// Name labels the series in the legend, unless it is empty.
	Name  string
	X, Y  []float64
	Style Style
	// Colour is the series' own from Palette unless set.
	Colour color.Color
}

// Add appends a point.
func (s *Series) Add(x, y float64) { s.X, s.Y = append(s.X, x), append(s.Y, y) }

// Chart is a Panel of lines and points.
type Chart struct {
	Title, XLabel, YLabel string
	LogX, LogY            bool
	Series                []Series
}

// Palette returns the i-th colour of Okabe and Ito's set, which colour-blind readers can tell apart.
func Palette(i int) color.Color {
	colours := [...]color.NRGBA{
		{0, 114, 178, 255}, {213, 94, 0, 255}, {0, 158, 115, 255}, {204, 121, 167, 255},
		{230, 159, 0, 255}, {86, 180, 233, 255}, {0, 0, 0, 255},
	}
	return colours[i%len(colours)]
}

func (ch Chart) draw(c draw.Canvas) {
	p := newPlot(ch.Title, ch.XLabel, ch.YLabel)
	grid := plotter.NewGrid()
	grid.Horizontal.Color, grid.Vertical.Color = color.Gray{Y: 230}, color.Gray{Y: 230}
	p.Add(grid)
	var key legend
	for i, s := range ch.Series {
		if s.Colour == nil {
			s.Colour = Palette(i)
		}
		points := ch.showable(s)
		if len(points) == 0 {
			continue
		}
		marks := s.marks(points)
		for _, m := range marks {
			p.Add(m)
		}
		key.add(s.Name, marks[:min(len(marks), 2)])
	}
	fitAxis(&p.X, ch.LogX)
	fitAxis(&p.Y, ch.LogY)
	p.Draw(key.drawBelow(c, p.Legend.TextStyle))
}

func (ch Chart) showable(s Series) plotter.XYs {
	shows := func(v float64, log bool) bool { return math.Abs(v) <= math.MaxFloat32 && (!log || v > 0) }
	points := make(plotter.XYs, 0, len(s.X))
	for i, x := range s.X {
		if shows(x, ch.LogX) && shows(s.Y[i], ch.LogY) {
			points = append(points, plotter.XY{X: x, Y: s.Y[i]})
		}
	}
	return points
}

// fitAxis gives an axis some length even if it has one value or none.
func fitAxis(axis *plot.Axis, log bool) {
	if axis.Min > axis.Max {
		axis.Min, axis.Max = 1, 1
	}
	if axis.Min == axis.Max {
		margin := math.Abs(axis.Min) / 2
		if margin == 0 {
			margin = 1
		}
		axis.Min, axis.Max = axis.Min-margin, axis.Max+margin
	}
	if log {
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, logTicks{}
	}
}

// mark is something drawn that can also stand for itself in a legend.
type mark interface {
	plot.Plotter
	plot.Thumbnailer
}

func (s Series) marks(points plotter.XYs) []mark {
	line := func(points plotter.XYs, width vg.Length, dashes ...vg.Length) mark {
		return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: s.Colour, Width: width, Dashes: dashes}}
	}
	scatter := func(shape draw.GlyphDrawer, radius vg.Length) mark {
		return &plotter.Scatter{XYs: points, GlyphStyle: draw.GlyphStyle{Color: s.Colour, Radius: radius, Shape: shape}}
	}
	switch s.Style {
	case Dashed:
		return []mark{line(points, 1.2, 4, 3)}
	case LinePoints:
		return []mark{line(points, 1.4), scatter(draw.CircleGlyph{}, 2.2)}
	case Points:
		return []mark{scatter(draw.CircleGlyph{}, 2.2)}
	case Rings:
		return []mark{scatter(draw.RingGlyph{}, 2.5)}
	case Crosses:
		return []mark{scatter(draw.CrossGlyph{}, 3)}
	case Dots:
		faint := color.NRGBAModel.Convert(s.Colour).(color.NRGBA)
		faint.A, s.Colour = 90, &faint
		return []mark{scatter(draw.CircleGlyph{}, 1.2)}
	case Segments:
		var marks []mark
		for i := 0; i+1 < len(points); i += 2 {
			marks = append(marks, line(points[i:i+2], 1.2))
		}
		return marks
	}
	return []mark{line(points, 1.4)}
}
