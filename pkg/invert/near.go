package invert

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/sounder/pkg/dataset"
)

// nearest finds the closest solution to each row. Descent from the row itself can end on a far
// branch, so the closest of some solutions from all over the region are tried as well.
func (p *problem) nearest(ctx context.Context, rows dataset.Matrix) (*Result, error) {
	const landmarks, tried = 256, 3
	count := landmarks
	if p.freedom() < 0 {
		count = tried
	}
	result, err := p.scatter(ctx, count)
	if err != nil {
		return nil, err
	}
	known := result.Points
	result.Points, result.Evaluations = p.newPoints(rows.Rows), 0
	return result, p.inChunks(ctx, rows.Rows, 16, func(from, to int) {
		d, known := p.newDescent(), slices.Clone(known)
		for i := from; i < to; i++ {
			origin, start := p.settle(rows.Row(i), d.step)
			for k := range known {
				known[k].Distance = p.gap(known[k].X, origin, p.perRange)
			}
			slices.SortStableFunc(known, closerFirst)
			points := []Point{{X: start}}
			for _, point := range known[:min(tried, len(known))] {
				points = append(points, Point{X: slices.Clone(point.X)})
			}
			for k, point := range points {
				if d.descend(point.X) {
					d.approach(point.X, origin)
				}
				points[k].Distance = math.Sqrt(p.gap(point.X, origin, p.perRange))
			}
			d.judge(points)
			result.Points[i] = slices.MinFunc(points, closerFirst)
		}
	})
}

// closerFirst prefers a hit to any miss, a clearly smaller miss to a larger, and then the closer point.
func closerFirst(a, b Point) int {
	if a.Met != b.Met || !a.Met && math.Abs(a.strain-b.strain) > 1e-3*a.strain {
		return cmp.Compare(a.strain, b.strain)
	}
	return cmp.Compare(a.Distance, b.Distance)
}

// settle returns a row with its missing values filled in, and the closest point to it in the region.
func (p *problem) settle(row []float32, s *step) (origin, start []float64) {
	origin, start = slices.Clone(p.base), slices.Clone(p.base)
	for k, at := range p.free {
		origin[at] = (p.low[k] + p.high[k]) / 2
	}
	for _, c := range p.choices {
		level := max(c.column.Level(row[c.at:]), 0)
		c.set(origin, level)
		c.set(start, level)
	}
	for at, v := range row {
		if v == v {
			origin[at] = Widen(v)
		}
	}
	for _, at := range p.free {
		start[at] = origin[at]
	}
	if len(p.ties) > 0 {
		s.project(start)
	}
	p.clamp(start)
	return origin, start
}

// approach slides a solution toward origin: a step along the solutions' tangent, then descent back on to them.
func (d *descent) approach(x, origin []float64) {
	pull, next := make([]float64, len(d.free)), make([]float64, len(x))
	gap, share, edge := d.gap(x, origin, d.perRange), 1., 0.
	for steps := 0; steps < maxDescentSteps && share > 1e-3 && gap > 0; steps++ {
		for k, at := range d.free {
			pull[k] = share * (origin[at] - x[at]) / d.scale[k]
		}
		d.cost(x)
		d.propose(x, 1e-6*cmp.Or(d.linearise(edge), 1), pull)
		copy(next, d.trial)
		met := d.descend(next)
		if nextGap := d.gap(next, origin, d.perRange); met && nextGap < gap {
			copy(x, next)
			if gap-nextGap < 1e-7*gap {
				return
			}
			gap, share = nextGap, min(2*share, 1)
		} else {
			share, edge = share/3, 10
		}
	}
}
