package invert

import (
	"cmp"
	"math"
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/table"
)

// AnyClass is the Class of a boundary that may lie between any two classes.
const AnyClass = -1

// defaultTolerance is a share of a number's standard deviation, or else a probability.
const defaultTolerance = 1e-4

// Want asks that a target lie from Low to High. For a class target these are probabilities of Class.
type Want struct {
	// Target counts among the model's targets, and Class among that target's levels.
	Target, Class int
	Low, High     float64
	// Boundary asks instead that Class tie with the likeliest of the others.
	Boundary bool
}

// Goal is what the outputs should be. A target that no Want names is don't care.
type Goal struct {
	Wants []Want
	// Tolerance is the miss that counts as a hit, in the targets' units. The default is a
	// ten-thousandth of each one's standard deviation.
	Tolerance float64
}

// condition is a Want in terms of the raw outputs. Its score is a number itself, or a class's log odds.
type condition struct {
	at, size       int
	class          int
	odds, boundary bool
	low, high      float64
	// tolerance is in the units of the score, and unit is a typical change in it.
	tolerance, unit float64
}

func (g Goal) conditions(m *model.Model) ([]condition, error) {
	if len(g.Wants) == 0 || !(g.Tolerance >= 0) {
		return nil, badinput.Errorf("inversion needs something to aim for, and a tolerance of zero or more")
	}
	targets, starts := m.Schema.Targets, []int{0}
	for i, target := range targets {
		starts = append(starts, starts[i]+target.Width())
	}
	var conditions []condition
	for _, w := range g.Wants {
		if w.Target < 0 || w.Target >= len(targets) {
			return nil, badinput.Errorf("the model has no target number %d", w.Target+1)
		}
		c, err := w.condition(m, starts[w.Target], g.Tolerance)
		if err != nil {
			return nil, badinput.Errorf("cannot aim for %s: %w", table.Quote(targets[w.Target].Name), err)
		}
		conditions = append(conditions, c)
	}
	return conditions, nil
}

func (w Want) condition(m *model.Model, at int, tolerance float64) (condition, error) {
	target := m.Schema.Targets[w.Target]
	c := condition{at: at, size: target.Width(), class: w.Class, odds: target.Levels != nil, boundary: w.Boundary, low: w.Low, high: w.High, unit: 1}
	switch {
	case m.Seen[at] == 0:
		return c, badinput.Errorf("no training row had a value for it")
	case !c.odds && w.Boundary:
		return c, badinput.Errorf("it is a number, so give the level that divides it, as --want NAME=VALUE")
	case !(w.Low <= w.High) || w.Low > math.MaxFloat32 || w.High < -math.MaxFloat32:
		return c, badinput.Errorf("%g to %g is no range", w.Low, w.High)
	case !c.odds:
		c.unit = cmp.Or(math.Abs(float64(m.Outputs.Spread[at])), 1)
		// The network's own arithmetic is no finer than this.
		rounding := 2e-7 * math.Abs(float64(m.Outputs.Centre[at]))
		c.tolerance = cmp.Or(tolerance, max(defaultTolerance*c.unit, rounding))
		return c, nil
	case w.Class >= len(target.Levels) || w.Class < 0 && (w.Class != AnyClass || !w.Boundary):
		return c, badinput.Errorf("it has no class number %d", w.Class+1)
	case w.Boundary:
		w.Low, w.High = 0.5, 0.5
	case w.Low < 0 || w.High > 1 || w.Low == 1 || w.High == 0:
		return c, badinput.Errorf("a probability must lie between 0 and 1")
	}
	if c.size == 1 && c.class == AnyClass {
		c.class = 1
	}
	c.low, c.high = logit(w.Low), logit(w.High)
	steepest := min(max(0.5, w.Low), w.High)
	c.tolerance = min(cmp.Or(tolerance, defaultTolerance)/(steepest*(1-steepest)), 0.5)
	return c, nil
}

func logit(p float64) float64 {
	if p == 0 || p == 1 {
		return math.Copysign(math.Inf(1), p-0.5)
	}
	return kernel.Log(p / (1 - p))
}

func sigmoid(odds float64) float64 { return 1 / (1 + kernel.Exp(min(max(-odds, -700), 700))) }

// leader is the likeliest class other than one.
func leader(logits []float32, other int) int {
	top := -1
	for i, u := range logits {
		if i != other && (top < 0 || u > logits[top]) {
			top = i
		}
	}
	return top
}

// score reads the condition's quantity from one row of raw outputs. Given a change in those
// outputs, it also returns the change in the score.
func (c *condition) score(y, change []float32) (score, slope float64) {
	if change == nil {
		change = y
	}
	if c.size == 1 {
		if c.odds && c.class == 0 {
			return -float64(y[c.at]), -float64(change[c.at])
		}
		return float64(y[c.at]), float64(change[c.at])
	}
	y, change = y[c.at:][:c.size], change[c.at:]
	class := c.class
	if class == AnyClass {
		class = leader(y, AnyClass)
	}
	rival := leader(y, class)
	if c.boundary {
		return float64(y[class] - y[rival]), float64(change[class] - change[rival])
	}
	var total, moved float64
	for i, u := range y {
		if i != class {
			share := kernel.Exp(float64(u - y[rival]))
			total, moved = total+share, moved+float64(share*float64(change[i]))
		}
	}
	return float64(y[class]-y[rival]) - kernel.Log(total), float64(change[class]) - moved/total
}

// excess is how far a score lies outside the wanted range, with its sign.
func (c *condition) excess(score float64) float64 { return score - min(max(score, c.low), c.high) }

// miss is the excess as the user would measure it.
func (c *condition) miss(score float64) float64 {
	if c.odds {
		return sigmoid(score) - sigmoid(score-c.excess(score))
	}
	return c.excess(score)
}

func unsquashed(m *model.Model) *model.Model {
	raw := *m
	raw.Active, raw.Nets = nil, slices.Clone(m.Nets)
	for i, net := range m.Nets {
		linear := *net
		linear.Heads = mlp.Heads{{Link: mlp.Linear, Size: net.Outputs()}}
		raw.Nets[i] = &linear
	}
	return &raw
}

// runner evaluates points in batches. It is for one goroutine.
type runner struct {
	*problem
	predictor *model.Predictor
	x, y      dataset.Matrix
}

func (p *problem) newRunner() *runner {
	return &runner{p, p.raw.Predictor(), dataset.NewMatrix(mlp.Batch, len(p.base)), dataset.NewMatrix(mlp.Batch, len(p.raw.Seen))}
}

// each runs the model on count rows that fill provides, and shows each with its raw outputs to take.
func (r *runner) each(count int, fill func(i int, x []float32), take func(i int, x, y []float32)) {
	for first := 0; first < count; first += mlp.Batch {
		rows := min(mlp.Batch, count-first)
		for i := range rows {
			fill(first+i, r.x.Row(i))
		}
		r.predictor.Predict(r.x.Slice(0, rows), r.y.Slice(0, rows))
		for i := range rows {
			take(first+i, r.x.Row(i), r.y.Row(i))
		}
	}
}

func (r *runner) judge(points []Point) {
	r.each(len(points), func(i int, x []float32) { narrow(x, points[i].X) }, func(i int, x, y []float32) { r.measure(&points[i], x, y) })
}

// measure fills in a point's miss from its raw outputs, which it may blank.
func (p *problem) measure(point *Point, x, y []float32) {
	if p.model.Active != nil {
		p.model.Active.Blank(x, y)
	}
	var misses, strains float64
	for k := range p.conditions {
		c := &p.conditions[k]
		miss, excess := c.unit, c.unit
		if y[c.at] == y[c.at] {
			score, _ := c.score(y, nil)
			miss, excess = c.miss(score), c.excess(score)
		}
		misses, strains = misses+float64(miss*miss), strains+excess*excess/(c.tolerance*c.tolerance)
	}
	count := float64(len(p.conditions))
	point.Miss, point.strain = math.Sqrt(misses/count), math.Sqrt(strains/count)
	point.Met = point.strain <= 1
}

func narrow(dst []float32, x []float64) {
	for j, v := range x {
		dst[j] = float32(v)
	}
}
