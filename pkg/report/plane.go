package report

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/model"
)

// plane is a slice through the input space along two inputs.
type plane struct {
	model *model.Model
	axes  [2]axis
	// centre holds the other inputs.
	centre []float32
	// lines are the boundaries of the first class target.
	lines []figure.Series
}

type axis struct {
	name   string
	input  int
	effect float64
}

// newPlane chooses the two numeric inputs whose values most change the predictions, or returns nil if there are not two.
func newPlane(m *model.Model, s *sample) *plane {
	if s.Len() == 0 {
		return nil
	}
	const trials = 64
	x := s.X.Slice(0, min(s.Len(), trials))
	moved := dataset.Matrix{Rows: x.Rows, Cols: x.Cols, Data: slices.Clone(x.Data)}
	predictor, y := m.Predictor(), dataset.NewMatrix(x.Rows, s.Y.Cols)
	p := &plane{model: m}
	var axes []axis
	for _, column := range m.Schema.Inputs {
		input := len(p.centre)
		p.centre = append(p.centre, s.typical(column, input)...)
		if column.Levels != nil || m.Lowest[input] >= m.Highest[input] {
			continue
		}
		for row := range x.Rows {
			moved.Row(row)[input] = p.centre[input]
		}
		predictor.Predict(moved, y)
		copy(moved.Data, x.Data)
		a := axis{name: column.Name, input: input}
		for i, value := range y.Data {
			if change := math.Abs(float64((value - s.predicted.Data[i]) / m.Outputs.Spread[i%y.Cols])); change < math.MaxFloat32 {
				a.effect += change
			}
		}
		axes = append(axes, a)
	}
	if len(axes) < 2 {
		return nil
	}
	slices.SortStableFunc(axes, func(a, b axis) int { return cmp.Compare(b.effect, a.effect) })
	slices.SortFunc(axes[:2], func(a, b axis) int { return a.input - b.input })
	p.axes = [2]axis(axes)
	if target, first, found := firstClass(m.Schema.Targets); found {
		p.lines = p.classLines(target, first)
	}
	return p
}

// typical encodes a column's median, or its commonest category.
func (s *sample) typical(column dataset.Column, input int) []float32 {
	encoded, counts := make([]float32, column.Width()), make([]int, len(column.Levels))
	var values []float32
	for row := range s.Len() {
		if cells := s.X.Row(row)[input:]; cells[0] == cells[0] {
			if values = append(values, cells[0]); column.Levels != nil {
				counts[column.Level(cells)]++
			}
		}
	}
	switch slices.Sort(values); {
	case len(values) == 0:
		column.Encode(encoded, -1)
	case column.Levels == nil:
		encoded[0] = values[len(values)/2]
	default:
		column.Encode(encoded, slices.Index(counts, slices.Max(counts)))
	}
	return encoded
}

// caveat says what a picture of the plane leaves out.
func (p *plane) caveat() string {
	if len(p.model.Schema.Inputs) == 2 {
		return ""
	}
	return " The axes are the two inputs that matter most. A line holds the others at their typical values, which the points need not have."
}

// contours traces where each of some functions of the model's outputs is zero, within the training range.
func (p *plane) contours(count int, field func(i int, outputs []float32) float64) []figure.Series {
	const side = 81
	var ticks [2][]float64
	for i, a := range p.axes {
		ticks[i] = floats.Span(make([]float64, side), float64(p.model.Lowest[a.input]), float64(p.model.Highest[a.input]))
	}
	x := dataset.Matrix{Rows: side, Cols: len(p.centre), Data: slices.Repeat(p.centre, side)}
	predictor, y := p.model.Predictor(), dataset.NewMatrix(side, len(p.model.Seen))
	values := make([][]float64, count)
	for _, across := range ticks[0] {
		for j, up := range ticks[1] {
			x.Row(j)[p.axes[0].input], x.Row(j)[p.axes[1].input] = float32(across), float32(up)
		}
		predictor.Predict(x, y)
		for i := range values {
			for j := range side {
				values[i] = append(values[i], field(i, y.Row(j)))
			}
		}
	}
	lines := make([]figure.Series, count)
	for i := range lines {
		lines[i] = figure.Contour(ticks[0], ticks[1], values[i])
		lines[i].Colour = color.Black
	}
	return lines
}

// classLines traces the boundaries of a class target whose outputs start at first.
func (p *plane) classLines(target dataset.Column, first int) []figure.Series {
	return p.contours(target.Width(), func(class int, outputs []float32) float64 {
		chances, rival := outputs[first:][:target.Width()], float32(0)
		for other, chance := range chances {
			if len(chances) == 1 {
				rival = 1 - chance
			} else if other != class {
				rival = max(rival, chance)
			}
		}
		// Log odds stay straight across a sharp boundary, where probabilities jump.
		const least = 1e-7
		return math.Log(float64(max(chances[class], least) / max(rival, least)))
	})
}

// firstClass finds the first target with few enough classes to tell apart in a picture, and its first output.
func firstClass(targets []dataset.Column) (target dataset.Column, first int, found bool) {
	const mostClasses = 12
	i := slices.IndexFunc(targets, func(c dataset.Column) bool { return len(c.Levels) > 1 && len(c.Levels) <= mostClasses })
	if i < 0 {
		return target, 0, false
	}
	return targets[i], dataset.Width(targets[:i]), true
}

// boundary draws a class target's decision boundary over the patterns.
func boundary(p *plane, s *sample) Section {
	target, first, found := firstClass(s.Columns.Targets)
	if !found || p == nil {
		return Section{}
	}
	chart := figure.Chart{Title: target.Name, XLabel: p.axes[0].name, YLabel: p.axes[1].name}
	for i, level := range target.Levels {
		chart.Series = append(chart.Series, figure.Series{Name: level, Colour: figure.Palette(i % 6), Style: []figure.Style{figure.Points, figure.Rings}[i/6]})
	}
	for row := range s.Len() {
		if level := target.Level(s.Y.Row(row)[first:]); level >= 0 {
			x := s.X.Row(row)
			chart.Series[level].Add(float64(x[p.axes[0].input]), float64(x[p.axes[1].input]))
		}
	}
	chart.Series = append(chart.Series, p.lines...)
	return Section{Heading: "Boundary", Figure: square(chart),
		Text: fmt.Sprintf("The line is where the predicted class changes, and the points are %s.%s", s.title, p.caveat())}
}

func square(panels ...figure.Panel) figure.Figure {
	return figure.Figure{Panels: panels, Columns: len(panels), Width: 420, Height: 400}
}
