package invert

import (
	"cmp"
	"encoding/binary"
	"slices"

	"example.com/sounder/pkg/noise"
)

// survey is the model at random points of the region.
type survey struct {
	*problem
	points []Point
	// outputs holds each point's raw outputs for the goal's condition, if it has just one level.
	outputs [][]float32
}

// sides lists the surveyed points on each side of a level, or in each class, that share their categories.
type sides [][]int

func (p *problem) survey(key noise.Key, count int) *survey {
	s := &survey{problem: p, points: p.newPoints(count)}
	p.drawAll(s.points, key)
	c := &p.conditions[0]
	oneLevel := len(p.conditions) == 1 && c.low == c.high
	p.newRunner().each(count, func(i int, x []float32) { narrow(x, s.points[i].X) }, func(i int, x, y []float32) {
		if oneLevel {
			s.outputs = append(s.outputs, slices.Clone(y[c.at:][:c.size]))
		}
		p.measure(&s.points[i], x, y)
	})
	return s
}

// best returns the points that miss least.
func (s *survey) best(count int) (starts [][]float64) {
	sorted := slices.SortedStableFunc(slices.Values(s.points), func(a, b Point) int { return cmp.Compare(a.strain, b.strain) })
	for _, point := range sorted[:count] {
		starts = append(starts, point.X)
	}
	return starts
}

// straddles returns the groups of points that have the level between them.
func (s *survey) straddles() (groups []sides) {
	c := s.conditions[0]
	c.at = 0
	known := map[string]int{}
	var categories []byte
	for i, y := range s.outputs {
		categories = categories[:0]
		for _, choice := range s.choices {
			level := slices.Index(s.points[i].X[choice.at:][:choice.column.Width()], 1)
			categories = binary.AppendVarint(categories, int64(level))
		}
		group, seen := known[string(categories)]
		if !seen {
			group, known[string(categories)] = len(groups), len(groups)
			groups = append(groups, make(sides, max(c.size, 2)))
		}
		side := 0
		if score, _ := c.score(y, nil); c.class == AnyClass {
			side = leader(y, AnyClass)
		} else if score > c.low {
			side = 1
		}
		groups[group][side] = append(groups[group][side], i)
	}
	for i := range groups {
		groups[i] = slices.DeleteFunc(groups[i], func(side []int) bool { return len(side) == 0 })
	}
	return slices.DeleteFunc(groups, func(g sides) bool { return len(g) < 2 })
}
