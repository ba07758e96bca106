package invert

import (
	"context"
	"math"
	"sync/atomic"

	"example.com/sounder/pkg/noise"
)

// Rule chooses the next point to try in an interval whose ends lie on both sides of a level.
type Rule string

const (
	// Safeguarded is Paper on the logit, with the weight of an end that sticks scaled down (Anderson
	// and Björck), and with halving whenever four steps have not halved the interval.
	Safeguarded Rule = "safeguarded"
	// Paper tries where the straight line between the ends' outputs meets the level (regula falsi).
	Paper Rule = "paper"
	// Halving tries the middle.
	Halving Rule = "halving"
)

// Rules lists every rule.
var Rules = []Rule{Safeguarded, Paper, Halving}

// MaxEvaluations is where an interval is given up.
const MaxEvaluations = 200

// interval is part of the line from a to b.
type interval struct {
	a, b      []float64
	point     *Point
	condition condition
	// ends are shares of the way along the line. The second is the latest, and values have opposite signs.
	ends, values [2]float64
	trial        float64
	// earlier is the width at the last look.
	earlier float64
}

// narrowAll finds count points, each between two surveyed ones on different sides of the level.
func (p *problem) narrowAll(ctx context.Context, key noise.Key, s *survey, groups []sides, count int, result *Result) ([]Point, error) {
	points := p.newPoints(count)
	var evaluations atomic.Int64
	err := p.inChunks(ctx, count, 1024, func(from, to int) {
		random, intervals := key.At(from).Stream(), make([]*interval, to-from)
		for i, store := 0, make([]interval, to-from); i < len(store); i++ {
			group := groups[random.IntN(len(groups))]
			side := random.IntN(len(group))
			near, far := group[side], group[(side+1+random.IntN(len(group)-1))%len(group)]
			store[i] = s.between(near[random.IntN(len(near))], far[random.IntN(len(far))])
			store[i].point, intervals[i] = &points[from+i], &store[i]
		}
		evaluations.Add(p.newRunner().narrow(intervals))
	})
	result.Evaluations = float64(evaluations.Load()) / float64(count)
	return points, err
}

func (s *survey) between(a, b int) interval {
	c := s.conditions[0]
	if c.at = 0; c.class == AnyClass {
		c.class = leader(s.outputs[a], AnyClass)
	}
	v := interval{a: s.points[a].X, b: s.points[b].X, ends: [2]float64{0, 1}, earlier: 1, condition: c}
	for end, point := range [2]int{a, b} {
		score, _ := c.score(s.outputs[point], nil)
		v.values[end] = s.rule.value(&c, score)
	}
	return v
}

// narrow steps all the intervals together, so that the network always has full batches.
func (r *runner) narrow(open []*interval) (evaluations int64) {
	at := r.conditions[0].at
	for steps := 1; len(open) > 0; steps++ {
		evaluations += int64(len(open))
		left := open[:0]
		r.each(len(open), func(i int, x []float32) {
			v := open[i]
			v.trial = r.rule.next(v, steps)
			for j, a := range v.a {
				v.point.X[j] = a + float64(v.trial*(v.b[j]-a))
			}
			r.clamp(v.point.X)
			narrow(x, v.point.X)
		}, func(i int, x, y []float32) {
			v := open[i]
			score, _ := v.condition.score(y[at:], nil)
			if !(math.Abs(v.condition.excess(score)) > v.condition.tolerance) || steps == MaxEvaluations || math.Abs(v.ends[1]-v.ends[0]) < 1e-9 {
				r.measure(v.point, x, y)
				return
			}
			r.rule.shrink(v, r.rule.value(&v.condition, score))
			left = append(left, v)
		})
		open = left
	}
	return evaluations
}

func (r Rule) value(c *condition, score float64) float64 {
	if r == Paper {
		return c.miss(score)
	}
	return c.excess(score)
}

func (r Rule) next(v *interval, step int) float64 {
	halve := r == Halving || v.values[0] == v.values[1]
	if width := math.Abs(v.ends[1] - v.ends[0]); r == Safeguarded && step%4 == 1 && step > 1 {
		halve, v.earlier = halve || width > v.earlier/2, width
	}
	if halve {
		return (v.ends[0] + v.ends[1]) / 2
	}
	return (float64(v.values[1]*v.ends[0]) - float64(v.values[0]*v.ends[1])) / (v.values[1] - v.values[0])
}

// shrink replaces the end on the same side as the trial.
func (r Rule) shrink(v *interval, value float64) {
	switch {
	case value > 0 != (v.values[1] > 0):
		v.ends[0], v.values[0] = v.ends[1], v.values[1]
	case r == Safeguarded:
		scale := 1 - value/v.values[1]
		if !(scale > 0) {
			scale = 0.5
		}
		v.values[0] *= max(scale, 0.25)
	}
	v.ends[1], v.values[1] = v.trial, value
}
