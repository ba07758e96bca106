package train

import (
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/noise"
)

// grouped is data whose rows may be tied together, as a dataset.File's are.
type grouped interface{ Groups() []int32 }

// unused is the part of a row with no active target.
const unused = -1

// split deals a problem's rows into parts of about equal size, and keeps each group whole.
type split struct {
	problem *Problem
	parts   []int32
	// sizes counts the rows of each part. None is empty, so few groups make fewer parts than were asked for.
	sizes []int
}

func (p *Problem) split(parts int, key noise.Key) *split {
	s := &split{problem: p, parts: make([]int32, p.Data.Len()), sizes: make([]int, parts)}
	groupOf := func(row int) int {
		if p.groups == nil {
			return row
		}
		return int(p.groups[row])
	}
	for _, row := range p.skipped {
		s.parts[row] = unused
	}
	var counts []int32
	for row, part := range s.parts {
		if group := groupOf(row); part != unused {
			counts = append(counts, make([]int32, max(group+1-len(counts), 0))...)
			counts[group]++
		}
	}
	random, homes := key.Stream(), make([]int32, len(counts))
	for _, group := range random.Perm(len(counts)) {
		smallest := slices.Index(s.sizes, slices.Min(s.sizes))
		homes[group], s.sizes[smallest] = int32(smallest), s.sizes[smallest]+int(counts[group])
	}
	for row, part := range s.parts {
		if part != unused {
			s.parts[row] = homes[groupOf(row)]
		}
	}
	s.sizes = slices.DeleteFunc(s.sizes, func(size int) bool { return size == 0 })
	return s
}

// hold returns the rows of all parts but one, and the rows of that one.
func (s *split) hold(part int) (rest, held *subset) {
	p := s.problem
	return &subset{p.Data, p.groups, p.Rows - s.sizes[part], func(row int) bool { return s.parts[row] != unused && int(s.parts[row]) != part }},
		&subset{p.Data, p.groups, s.sizes[part], func(row int) bool { return int(s.parts[row]) == part }}
}

// subset is some of the rows of a source.
type subset struct {
	dataset.Source
	groups []int32
	rows   int
	has    func(row int) bool
}

func (s *subset) Len() int { return s.rows }

func (s *subset) Groups() (groups []int32) {
	for row, group := range s.groups {
		if s.has(row) {
			groups = append(groups, group)
		}
	}
	return groups
}

func (s *subset) Scan(visit func(x, y dataset.Matrix) error) error {
	const batchCells = 1 << 16
	inputs, targets := dataset.Width(s.Schema().Inputs), dataset.Width(s.Schema().Targets)
	size := min(batchCells/(inputs+targets)+1, s.rows)
	xs, ys := dataset.NewMatrix(size, inputs), dataset.NewMatrix(size, targets)
	var row, filled int
	err := s.Source.Scan(func(x, y dataset.Matrix) error {
		for i := range x.Rows {
			if row++; !s.has(row - 1) {
				continue
			}
			copy(xs.Row(filled), x.Row(i))
			copy(ys.Row(filled), y.Row(i))
			if filled = (filled + 1) % size; filled > 0 {
				continue
			}
			if err := visit(xs, ys); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil || filled == 0 {
		return err
	}
	return visit(xs.Slice(0, filled), ys.Slice(0, filled))
}
