package invert

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/table"
	"example.com/sounder/pkg/tie"
)

// MaxFree bounds the number of inputs that may move, since a step costs their cube.
const MaxFree = 1024

// Bound keeps an input from Low to High, and fixes it if they are equal.
// An input with categories can only be fixed, at the number of a level.
type Bound struct {
	// Input counts among the model's input columns.
	Input     int
	Low, High float64
}

// Space is where to look. An input with no Bound keeps to its range in the training data.
type Space struct {
	Bounds []Bound
	Ties   []tie.Tie
}

// region is a Space in terms of encoded inputs.
type region struct {
	// base holds the fixed values, and the low bound of the others.
	base []float64
	// free lists the numbers that can move, which low, high and scale describe.
	free             []int
	low, high, scale []float64
	// choices are the categories that are not fixed.
	choices []choice
	// ties are orthonormal, over the free inputs in units of their scale.
	ties []plane
	// perSide and perRange weigh each encoded input's differences by its bounds, and by its training range.
	perSide, perRange []float64
}

type choice struct {
	at     int
	column dataset.Column
}

// plane is where normal . (x - low) / scale equals offset.
type plane struct {
	normal []float64
	offset float64
}

// Widen returns the number that a float32 was most likely read from, such as 0.1 and not 0.100000001.
func Widen(v float32) float64 {
	wide, _ := strconv.ParseFloat(strconv.FormatFloat(float64(v), 'g', -1, 32), 64)
	return wide
}

func newRegion(m *model.Model, s Space) (*region, error) {
	width, given := len(m.Lowest), map[int]Bound{}
	r := &region{base: make([]float64, width), perSide: make([]float64, width), perRange: make([]float64, width)}
	for _, b := range s.Bounds {
		if b.Input < 0 || b.Input >= len(m.Schema.Inputs) {
			return nil, badinput.Errorf("the model has no input number %d", b.Input+1)
		}
		given[b.Input] = b
	}
	at := 0
	for i, column := range m.Schema.Inputs {
		b, bounded := given[i]
		trained := Bound{Low: Widen(m.Lowest[at]), High: Widen(m.Highest[at])}
		if !bounded {
			b = trained
		}
		switch {
		case !(b.Low <= b.High) || max(-b.Low, b.High) > math.MaxFloat32:
			return nil, badinput.Errorf("%s cannot lie from %g to %g", table.Quote(column.Name), b.Low, b.High)
		case column.Levels != nil && !bounded:
			r.choices = append(r.choices, choice{at, column})
			for j := range column.Width() {
				r.perSide[at+j], r.perRange[at+j] = 1, 1
			}
		case column.Levels != nil:
			if b.Low != b.High || b.Low < 0 || int(b.Low) >= len(column.Levels) {
				return nil, badinput.Errorf("%s holds categories, so it can only be fixed at one of them", table.Quote(column.Name))
			}
			choice{at, column}.set(r.base, int(b.Low))
		default:
			r.addNumber(at, b, cmp.Or(trained.High-trained.Low, b.High-b.Low, 1))
		}
		at += column.Width()
	}
	if len(r.free) > MaxFree {
		return nil, badinput.Errorf("%d inputs are free to move, which is over the limit of %d: fix some", len(r.free), MaxFree)
	}
	for _, t := range s.Ties {
		if len(t.Weights) != width {
			return nil, badinput.Errorf("a tie has %d weights, and the model %d inputs", len(t.Weights), width)
		}
		if !r.addTie(t) {
			return nil, badinput.Errorf("no inputs within the bounds and fixed values obey %s: change those, or drop the tie "+
				"(--untie drops those found in the training data)", t.Text(m.Schema.Inputs))
		}
	}
	return r, nil
}

func (r *region) addNumber(at int, b Bound, scale float64) {
	r.base[at], r.perRange[at] = b.Low, 1/scale
	if b.Low < b.High {
		r.free, r.low, r.high, r.scale = append(r.free, at), append(r.low, b.Low), append(r.high, b.High), append(r.scale, scale)
		r.perSide[at] = 1 / (b.High - b.Low)
	}
}

// addTie reports whether the tie can be obeyed along with the bounds and the earlier ties.
func (r *region) addTie(t tie.Tie) bool {
	next := plane{make([]float64, len(r.free)), t.Total - dot(t.Weights, r.base)}
	slack := t.Slack + float64(1e-9*math.Abs(t.Total))
	for at, w := range t.Weights {
		slack += float64(1e-9 * math.Abs(w*r.base[at]))
	}
	for k, at := range r.free {
		next.normal[k] = t.Weights[at] * r.scale[k]
	}
	size := math.Sqrt(dot(next.normal, next.normal))
	for _, earlier := range r.ties {
		share := dot(next.normal, earlier.normal)
		addScaled(next.normal, -share, earlier.normal)
		next.offset -= float64(share * earlier.offset)
	}
	left := math.Sqrt(dot(next.normal, next.normal))
	if left <= 1e-9*size {
		return math.Abs(next.offset) <= slack+float64(1e-9*size)
	}
	for k := range next.normal {
		next.normal[k] /= left
	}
	next.offset /= left
	r.ties = append(r.ties, next)
	x := slices.Clone(r.base)
	r.newStep().project(x)
	return !slices.ContainsFunc(r.ties, func(t plane) bool { return !(math.Abs(r.off(t, x)) < 1e-6) })
}

// off is how far x lies from a tie's plane.
func (r *region) off(t plane, x []float64) float64 {
	total := -t.offset
	for k, at := range r.free {
		total += t.normal[k] * (x[at] - r.low[k]) / r.scale[k]
	}
	return total
}

// flatten moves x straight on to the ties, and reports whether it is still within the bounds.
func (r *region) flatten(x []float64) (inside bool) {
	for _, t := range r.ties {
		off := r.off(t, x)
		for k, at := range r.free {
			x[at] -= float64(off * t.normal[k] * r.scale[k])
		}
	}
	for k, at := range r.free {
		if x[at] < r.low[k] || x[at] > r.high[k] {
			return false
		}
	}
	return true
}

func (r *region) clamp(x []float64) {
	for k, at := range r.free {
		x[at] = min(max(x[at], r.low[k]), r.high[k])
	}
}

func (c choice) set(x []float64, level int) {
	if width := c.column.Width(); width == 1 {
		x[c.at] = float64(level)
	} else {
		clear(x[c.at:][:width])
		x[c.at+level] = 1
	}
}

// drawAll puts each point at a random place in the region.
func (r *region) drawAll(points []Point, key noise.Key) {
	const tries = 8
	random, s := key.Stream(), r.newStep()
	for _, point := range points {
		x, inside := point.X, false
		copy(x, r.base)
		for _, c := range r.choices {
			c.set(x, random.IntN(len(c.column.Levels)))
		}
		for try := 0; try < tries && !inside; try++ {
			for k, at := range r.free {
				x[at] = r.low[k] + float64(random.Float64()*(r.high[k]-r.low[k]))
			}
			inside = r.flatten(x)
		}
		if !inside {
			s.project(x)
		}
	}
}

// gap is the squared distance between two points under some weights.
func (*region) gap(a, b, weights []float64) (total float64) {
	for j, w := range weights {
		d := (a[j] - b[j]) * w
		total += float64(d * d)
	}
	return total
}

// dot and addScaled round alike on every processor, which gonum's do not.
func dot(a, b []float64) float64 {
	var even, odd float64
	b = b[:len(a)]
	for i := 1; i < len(a); i += 2 {
		even, odd = even+float64(a[i-1]*b[i-1]), odd+float64(a[i]*b[i])
	}
	if last := len(a) - 1; last%2 == 0 {
		even += float64(a[last] * b[last])
	}
	return even + odd
}

func addScaled(dst []float64, scale float64, x []float64) {
	for i, v := range x {
		dst[i] += float64(scale * v)
	}
}
