package invert

import (
	"math"
	"slices"
)

// stiffness is how much more a tie weighs than the rest of a step's cost.
const stiffness = 1e7

// step moves a point by the d that minimises d'Hd/2 + g'd, within the region's bounds and ties.
// d is in units of the free inputs' scales. It is for one goroutine.
type step struct {
	*region
	h, factor [][]float64
	g, d, rhs []float64
	// pinned is -1 for an input held at its low bound, and 1 at its high one.
	pinned []int
	loose  []int
}

func (r *region) newStep() *step {
	n := len(r.free)
	return &step{region: r, h: newRows(n, n), factor: newRows(n, n), g: make([]float64, n), d: make([]float64, n),
		rhs: make([]float64, n), pinned: make([]int, n)}
}

func newRows(rows, cols int) [][]float64 {
	if cols == 0 {
		return make([][]float64, rows)
	}
	return slices.Collect(slices.Chunk(make([]float64, rows*cols), cols))
}

// project moves x to the closest point of the region.
func (s *step) project(x []float64) {
	for k := range s.h {
		clear(s.h[k])
		s.h[k][k], s.g[k] = 1, 0
	}
	s.take(x)
}

// take solves by block pivoting: it guesses which bounds hold, and mends all wrong guesses at once.
// That can cycle, so when it stops gaining it mends only the last, which cannot. It spoils h and g.
func (s *step) take(x []float64) {
	s.addTies(x)
	clear(s.pinned)
	fewest, patience := len(s.free)+1, 0
	for range 20 + 10*len(s.free) {
		s.solve(x)
		wrong := 0
		for k := range s.free {
			if s.pin(x, k) != s.pinned[k] {
				wrong++
			}
		}
		if wrong == 0 {
			break
		}
		if patience--; wrong < fewest {
			fewest, patience = wrong, 3
		}
		for k := len(s.free) - 1; k >= 0; k-- {
			if pin := s.pin(x, k); pin != s.pinned[k] {
				if s.pinned[k] = pin; patience <= 0 {
					break
				}
			}
		}
	}
	for k, at := range s.free {
		x[at] += float64(s.d[k] * s.scale[k])
		if s.pinned[k] != 0 {
			x[at] = math.Inf(s.pinned[k])
		}
	}
	s.clamp(x)
	// A stiff tie still gives a little.
	for pass := 0; pass < 30 && !s.flatten(x); pass++ {
		s.clamp(x)
	}
}

func (s *step) addTies(x []float64) {
	var largest float64
	for k, row := range s.h {
		largest = max(largest, row[k])
	}
	for _, t := range s.ties {
		addScaled(s.g, stiffness*largest*s.off(t, x), t.normal)
		for k, row := range s.h {
			addScaled(row, stiffness*largest*t.normal[k], t.normal)
		}
	}
}

// pin says where input k should be held, given the latest solution.
func (s *step) pin(x []float64, k int) int {
	if held := s.pinned[k]; held != 0 {
		if float64(held)*(s.g[k]+dot(s.h[k], s.d)) > 0 {
			return 0
		}
		return held
	}
	switch to := x[s.free[k]] + float64(s.d[k]*s.scale[k]); {
	case to < s.low[k]:
		return -1
	case to > s.high[k]:
		return 1
	}
	return 0
}

// solve sets d with the pinned inputs at their bounds, by Cholesky's method on the rest.
func (s *step) solve(x []float64) {
	s.loose = s.loose[:0]
	for k, at := range s.free {
		switch s.pinned[k] {
		case -1:
			s.d[k] = (s.low[k] - x[at]) / s.scale[k]
		case 1:
			s.d[k] = (s.high[k] - x[at]) / s.scale[k]
		default:
			s.d[k], s.loose = 0, append(s.loose, k)
		}
	}
	for i, k := range s.loose {
		row := s.factor[i]
		for j, other := range s.loose[:i] {
			row[j] = (s.h[k][other] - dot(row[:j], s.factor[j])) / s.factor[j][j]
		}
		row[i] = math.Sqrt(max(s.h[k][k]-dot(row[:i], row), 1e-15*s.h[k][k]))
		s.rhs[i] = (-s.g[k] - dot(s.h[k], s.d) - dot(row[:i], s.rhs)) / row[i]
	}
	for i, k := range slices.Backward(s.loose) {
		s.d[k] = s.rhs[i] / s.factor[i][i]
		addScaled(s.rhs, -s.d[k], s.factor[i][:i])
	}
}
