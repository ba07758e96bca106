package onnx

import (
	"slices"

	"example.com/sounder/pkg/active"
)

// inactive is true for each output that the rule switches off, as in Rule.Blank.
func (g *graph) inactive(rule *active.Rule) string {
	p := rule.Profile
	if p == nil {
		return g.op("Equal", g.columns(InputName, rule.Mask...), g.floats(0))
	}
	// Double precision puts a cell on the line's very edge on the same side as Rule.Blank does.
	x, stations := g.opWith("Cast", "to", int64(float64s), InputName), g.doubles(p.Stations...)
	term := func(t active.Term) string {
		if t.Input != nil {
			return g.columns(x, *t.Input)
		}
		return g.doubles(t.Constant)
	}
	last := p.Knots[len(p.Knots)-1]
	toAt, to := term(last.At), term(last.Height)
	heights := to
	for _, knot := range slices.Backward(p.Knots[:len(p.Knots)-1]) {
		fromAt, from := term(knot.At), term(knot.Height)
		rise := g.op("Mul", g.op("Sub", to, from), g.op("Sub", stations, fromAt))
		between := g.op("Add", from, g.op("Div", rise, g.op("Sub", toAt, fromAt)))
		heights = g.op("Where", g.op("GreaterOrEqual", stations, toAt), heights, between)
		heights = g.op("Where", g.op("LessOrEqual", stations, fromAt), from, heights)
		toAt, to = fromAt, from
	}
	heights = g.op("Expand", heights, g.ints(1, len(p.Stations)))
	return g.op("Flatten", g.op("Greater", g.doubles(p.Levels...), g.op("Unsqueeze", heights, g.ints(2))))
}
