package invert

import (
	"context"
	"math"

	"example.com/sounder/pkg/dataset"
)

const maxDescentSteps = 100

// descent is Levenberg and Marquardt's method within a region. It is for one goroutine.
type descent struct {
	*runner
	step *step
	// axes has a row for a unit move of each free input, and changes one for what that does to the outputs.
	axes, changes dataset.Matrix
	// residuals has an element for each condition, and slopes a row of them for each free input.
	residuals []float64
	slopes    [][]float64
	curvature [][]float64
	gradient  []float64
	trial     []float64
	// enough is the cost at which the goal is safely met.
	enough float64
}

func (p *problem) descendAll(ctx context.Context, points []Point) error {
	return p.inChunks(ctx, len(points), max(8, min(len(points)/64, 256)), func(from, to int) {
		d := p.newDescent()
		for _, point := range points[from:to] {
			d.descend(point.X)
		}
		d.judge(points[from:to])
	})
}

func (p *problem) newDescent() *descent {
	n := len(p.free)
	d := &descent{runner: p.newRunner(), step: p.newStep(), axes: dataset.NewMatrix(n, len(p.base)), changes: dataset.NewMatrix(n, len(p.raw.Seen)),
		residuals: make([]float64, len(p.conditions)), slopes: newRows(n, len(p.conditions)), curvature: newRows(n, n),
		gradient: make([]float64, n), trial: make([]float64, len(p.base)), enough: math.Inf(1)}
	for k, at := range p.free {
		d.axes.Row(k)[at] = float32(p.scale[k])
	}
	for _, c := range p.conditions {
		d.enough = min(d.enough, 0.8*c.tolerance*c.tolerance/(c.unit*c.unit)*float64(len(p.conditions)))
	}
	return d
}

// cost is the sum of squared residuals at x, and readies linearise there.
func (d *descent) cost(x []float64) float64 {
	narrow(d.x.Row(0), x)
	d.predictor.Linearise(d.x.Slice(0, 1), d.y.Slice(0, 1))
	for i := range d.conditions {
		c := &d.conditions[i]
		score, _ := c.score(d.y.Row(0), nil)
		d.residuals[i] = c.excess(score) / c.unit
	}
	return dot(d.residuals, d.residuals)
}

// linearise sets the gradient and curvature of half the cost, and returns the largest curvature.
// A range counts once its score is within edge tolerances of leaving it.
func (d *descent) linearise(edge float64) (largest float64) {
	d.predictor.Changes(0, d.axes, d.changes)
	y := d.y.Row(0)
	for k, slopes := range d.slopes {
		change := d.changes.Row(k)
		for i := range slopes {
			c := &d.conditions[i]
			score, slope := c.score(y, change)
			if slopes[i] = slope / c.unit; min(score-c.low, c.high-score) > edge*c.tolerance {
				slopes[i] = 0
			}
		}
		d.gradient[k] = dot(slopes, d.residuals)
		for j := range k + 1 {
			d.curvature[k][j] = dot(slopes, d.slopes[j])
			d.curvature[j][k] = d.curvature[k][j]
		}
		largest = max(largest, d.curvature[k][k])
	}
	return largest
}

// propose sets trial to a damped step from x. pull, if set, is a move that the damping favours.
func (d *descent) propose(x []float64, damping float64, pull []float64) {
	for k, row := range d.curvature {
		copy(d.step.h[k], row)
		d.step.h[k][k] += damping
	}
	copy(d.step.g, d.gradient)
	addScaled(d.step.g, -damping, pull)
	copy(d.trial, x)
	d.step.take(d.trial)
}

// descend moves x downhill until the goal is met, which it reports, or no step helps.
func (d *descent) descend(x []float64) bool {
	cost, damping, slow := d.cost(x), 1e-2, 0
	for steps := 0; cost > d.enough && steps < maxDescentSteps && slow < 3; steps++ {
		largest := d.linearise(0)
		for {
			if !(largest > 0) || damping > 1e7 {
				return false
			}
			d.propose(x, damping*largest, nil)
			if next := d.cost(d.trial); next < cost {
				if slow++; next < 0.9995*cost {
					slow = 0
				}
				copy(x, d.trial)
				cost, damping = next, max(damping/5, 1e-8)
				break
			}
			damping *= 6
		}
	}
	return cost <= d.enough
}
