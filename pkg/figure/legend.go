package figure

import (
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

// legend flows under a chart, since gonum's own lies over the data.
type legend []legendEntry

type legendEntry struct {
	name  string
	marks []mark
}

func (l *legend) add(name string, marks []mark) {
	const most = 12
	if name != "" && len(*l) < most {
		*l = append(*l, legendEntry{caption(name), marks})
	}
}

// drawBelow draws the legend at the foot of c, and returns what is left of c.
func (l legend) drawBelow(c draw.Canvas, style text.Style) draw.Canvas {
	const indent, swatch, gap, lineHeight = 30, 16, 4, 13
	if len(l) == 0 {
		return c
	}
	places, next := make([]vg.Point, len(l)), vg.Point{X: indent}
	for i, entry := range l {
		width := swatch + gap + style.Width(entry.name)
		if i > 0 && next.X+width > c.Size().X {
			next = vg.Point{X: indent, Y: next.Y + lineHeight}
		}
		places[i] = next
		next.X += width + 3*gap
	}
	style.YAlign = text.YCenter
	for i, entry := range l {
		corner := c.Min.Add(vg.Point{X: places[i].X, Y: next.Y - places[i].Y})
		box := draw.Canvas{Canvas: c.Canvas, Rectangle: vg.Rectangle{Min: corner, Max: corner.Add(vg.Point{X: swatch, Y: lineHeight})}}
		for _, m := range entry.marks {
			m.Thumbnail(&box)
		}
		c.FillText(style, vg.Point{X: box.Max.X + gap, Y: box.Center().Y}, entry.name)
	}
	return draw.Crop(c, 0, 0, next.Y+lineHeight+gap, 0)
}
