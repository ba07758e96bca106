package invert

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// farthestWork is the most arithmetic that is spent on choosing points one at a time.
const farthestWork = 1e8

// spread chooses up to count points that cover the rest, and lie more than least apart.
func (p *problem) spread(points []Point, count int, least float64) []Point {
	if least == 0 && float64(count)*float64(len(points)*len(p.base)) > farthestWork {
		return p.thin(points, count)
	}
	// Each next point is the one farthest from all those chosen.
	gaps := slices.Repeat([]float64{math.Inf(1)}, len(points))
	var chosen []Point
	for next := 0; len(chosen) < count && gaps[next] > max(least*least, 1e-14); {
		last := points[next]
		chosen = append(chosen, last)
		for i := range points {
			if gaps[i] = min(gaps[i], p.gap(points[i].X, last.X, p.perSide)); gaps[i] > gaps[next] || i == 0 {
				next = i
			}
		}
	}
	return chosen
}

// thin keeps one point from each cell of the coarsest grid that has count cells with a point in
// them. With the points in Z order, a point opens a cell if it differs early from the one before.
func (p *problem) thin(points []Point, count int) []Point {
	type place struct {
		code  uint64
		point int
	}
	var axes []int
	for at, weight := range p.perSide {
		if weight > 0 && len(axes) < 64 {
			axes = append(axes, at)
		}
	}
	depth := min(64/max(len(axes), 1), 22)
	places, cells := make([]place, len(points)), make([]uint64, len(axes))
	for i, point := range points {
		for k, at := range axes {
			cells[k] = min(uint64((point.X[at]-p.base[at])*p.perSide[at]*float64(int(1)<<depth)), 1<<depth-1)
		}
		places[i].point = i
		for bit := depth - 1; bit >= 0; bit-- {
			for _, cell := range cells {
				places[i].code = places[i].code<<1 | cell>>bit&1
			}
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.code, b.code), a.point-b.point) })
	novelty := make([]int, len(points))
	novelty[places[0].point] = 64
	for i, here := range places[1:] {
		novelty[here.point] = bits.Len64(here.code ^ places[i].code)
	}
	// Points of equal novelty are taken in the random order in which they were found.
	chosen := make([]Point, 0, count)
	for level := 64; level > 0; level-- {
		for i := 0; i < len(points) && len(chosen) < count; i++ {
			if novelty[i] == level {
				chosen = append(chosen, points[i])
			}
		}
	}
	return chosen
}
