package figure

import (
	"image"
	"image/color"
	"math"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg/draw"
)

// Span is the stretch of an axis or of a colour scale.
type Span struct {
	Label     string
	Low, High float64
}

// Map is a Panel that shows a grid of values as colours. NaN is left blank.
type Map struct {
	Title string
	// X and Y run from the outer edge of the first cell to that of the last. Y points down, as depth does.
	X, Y, Scale Span
	// Values holds Rows values for each step in X.
	Values []float32
	Rows   int
	Ramp   Ramp
	// Ground, if given, is a line below which the map is filled in.
	Ground Series
}

// Ramp is a colour scale, by evenly spaced stops.
type Ramp []color.NRGBA

// The ramps. Both darken steadily, so they survive printing in grey.
var (
	Sea  = Ramp{{252, 240, 120, 255}, {110, 205, 110, 255}, {30, 150, 150, 255}, {45, 85, 150, 255}, {30, 15, 70, 255}}
	Heat = Ramp{{255, 252, 245, 255}, {253, 200, 130, 255}, {240, 110, 60, 255}, {170, 20, 50, 255}, {50, 0, 40, 255}}
)

var sand = color.NRGBA{190, 175, 150, 255}

// at returns the colour a share of the way along the ramp.
func (r Ramp) at(share float64) color.NRGBA {
	if math.IsNaN(share) {
		return color.NRGBA{225, 225, 225, 255}
	}
	position := min(max(share, 0), 1) * float64(len(r)-1)
	i := min(int(position), len(r)-2)
	mix := func(a, b uint8) uint8 { return uint8(float64(a) + (position-float64(i))*(float64(b)-float64(a))) }
	return color.NRGBA{mix(r[i].R, r[i+1].R), mix(r[i].G, r[i+1].G), mix(r[i].B, r[i+1].B), 255}
}

func (m Map) draw(c draw.Canvas) {
	const barWidth = 52
	if !(m.Scale.High > m.Scale.Low) {
		m.Scale.High = m.Scale.Low + 1
	}
	p := newPlot(m.Title, m.X.Label, m.Y.Label)
	p.Add(backdrop{m.cells()})
	if len(m.Ground.X) > 0 {
		p.Add(m.ground())
	}
	p.X.Min, p.X.Max, p.X.Padding = m.X.Low, m.X.High, 0
	p.Y.Min, p.Y.Max, p.Y.Padding = m.Y.Low, m.Y.High, 0
	p.Y.Scale = plot.InvertedScale{Normalizer: plot.LinearScale{}}
	left := draw.Crop(c, 0, -barWidth-6, 0, 0)
	p.Draw(left)

	bar, data := c, p.DataCanvas(left)
	bar.Min.X, bar.Min.Y, bar.Max.Y = c.Max.X-barWidth, data.Min.Y, data.Max.Y
	m.colourBar().Draw(bar)
}

// backdrop is an image that fills the axes. gonum's own image cannot be drawn on an inverted axis.
type backdrop struct{ image.Image }

func (b backdrop) Plot(c draw.Canvas, _ *plot.Plot) { c.DrawImage(c.Rectangle, b.Image) }

// cells paints each cell as a block of pixels, since viewers blur an image that they enlarge.
func (m Map) cells() image.Image {
	columns := len(m.Values) / m.Rows
	wide, high := max(600/columns, 1), max(300/m.Rows, 1)
	picture := image.NewNRGBA(image.Rect(0, 0, columns*wide, m.Rows*high))
	for i, value := range m.Values {
		colour := m.Ramp.at((float64(value) - m.Scale.Low) / (m.Scale.High - m.Scale.Low))
		if value != value && len(m.Ground.X) > 0 {
			colour = sand
		}
		for pixel := range wide * high {
			picture.SetNRGBA(i/m.Rows*wide+pixel%wide, i%m.Rows*high+pixel/wide, colour)
		}
	}
	return picture
}

func (m Map) ground() plot.Plotter {
	outline := Chart{}.showable(m.Ground)
	outline = append(outline, plotter.XY{X: m.X.High, Y: m.Y.High}, plotter.XY{X: m.Ground.X[0], Y: m.Y.High})
	return &plotter.Polygon{
		XYs:       []plotter.XYs{outline},
		Color:     sand,
		LineStyle: draw.LineStyle{Color: color.NRGBA{90, 70, 45, 255}, Width: 0.8},
	}
}

func (m Map) colourBar() *plot.Plot {
	const shades = 128
	strip := image.NewNRGBA(image.Rect(0, 0, 16, shades))
	for y := range shades {
		for x := range 16 {
			strip.SetNRGBA(x, y, m.Ramp.at(1-float64(y)/(shades-1)))
		}
	}
	p := newPlot("", "", m.Scale.Label)
	p.HideX()
	p.X.Min, p.X.Max, p.X.Padding = 0, 1, 0
	p.Y.Min, p.Y.Max, p.Y.Padding = m.Scale.Low, m.Scale.High, 0
	p.Add(backdrop{strip})
	return p
}
