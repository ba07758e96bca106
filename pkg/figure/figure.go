// Package figure draws charts and maps as PNG or SVG.
package figure

import (
	"bytes"
	"image/color"
	"io"
	"path/filepath"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
	"gonum.org/v1/plot/vg/vgsvg"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
)

// Panel is one set of axes: a Chart or a Map.
type Panel interface {
	draw(c draw.Canvas)
}

// Figure is a grid of panels, filled row by row.
type Figure struct {
	Panels  []Panel
	Columns int
	// Width and Height are those of one panel, in points.
	Width, Height float64
}

// New lays panels of the usual size side by side, up to three in a row.
func New(panels ...Panel) Figure {
	return Figure{Panels: panels, Columns: min(len(panels), 3), Width: 380, Height: 270}
}

// Format is a kind of picture file, named by its extension.
type Format string

// The formats.
const (
	PNG Format = "png"
	SVG Format = "svg"
)

// FormatOf tells the format from a file's name.
func FormatOf(path string) (Format, error) {
	format := Format(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")))
	if format != PNG && format != SVG {
		return "", badinput.Errorf("%s: a figure's name must end in .png or .svg", path)
	}
	return format, nil
}

// Save writes the figure in the format that its name asks for.
func (f Figure) Save(path string) error {
	format, err := FormatOf(path)
	if err != nil {
		return err
	}
	picture, err := f.Render(format)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, 0o644, picture)
}

// Render returns the bytes of the figure's file.
func (f Figure) Render(format Format) ([]byte, error) {
	rows := (len(f.Panels) + f.Columns - 1) / f.Columns
	canvas, file := newCanvas(format, vg.Length(f.Width*float64(f.Columns)), vg.Length(f.Height*float64(rows)))
	canvas.FillPolygon(color.White, corners(canvas.Rectangle))
	const pad = 6
	tiles := draw.Tiles{Rows: rows, Cols: f.Columns, PadTop: pad, PadBottom: pad, PadLeft: pad, PadRight: pad, PadX: 2 * pad, PadY: 2 * pad}
	for i, panel := range f.Panels {
		panel.draw(tiles.At(canvas, i%f.Columns, i/f.Columns))
	}
	var picture bytes.Buffer
	_, err := file.WriteTo(&picture)
	if format == SVG {
		return []byte(svgRepairs.Replace(picture.String())), err
	}
	return picture.Bytes(), err
}

// svgRepairs stretches images to their axes, as gonum's PNG does, and names fonts of the same metrics for machines
// without gonum's. Neither pattern can occur in text, which is escaped.
var svgRepairs = strings.NewReplacer(`<image `, `<image preserveAspectRatio="none" `,
	`"font-family:Liberation Sans;`, `"font-family:Liberation Sans,Arial,Helvetica,sans-serif;`)

func newCanvas(format Format, width, height vg.Length) (draw.Canvas, io.WriterTo) {
	if format == SVG {
		c := vgsvg.New(width, height)
		return draw.New(c), c
	}
	c := vgimg.NewWith(vgimg.UseWH(width, height), vgimg.UseDPI(120))
	return draw.New(c), vgimg.PngCanvas{Canvas: c}
}

func corners(r vg.Rectangle) []vg.Point {
	return []vg.Point{r.Min, {X: r.Max.X, Y: r.Min.Y}, r.Max, {X: r.Min.X, Y: r.Max.Y}}
}

func newPlot(title, xLabel, yLabel string) *plot.Plot {
	sans := func(size vg.Length) font.Font { return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size} }
	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = caption(title), caption(xLabel), caption(yLabel)
	p.Title.TextStyle.Font, p.Title.Padding = sans(11), 4
	p.Legend.TextStyle.Font = sans(9)
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Tick.Label.Font = sans(10), sans(9)
		axis.Tick.Length, axis.Tick.Marker = 4, roundTicks{}
	}
	return p
}
