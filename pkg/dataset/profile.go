package dataset

import (
	"errors"
	"math"
	"slices"
)

// fewValues is how many distinct values of a column are remembered.
const fewValues = 12

// profile gathers a column's statistics in one pass. A category's value is its level.
type profile struct {
	present int
	// sum and squares are taken about the first value, so that a large offset costs no precision.
	first, sum, squares float64
	low, high           extreme
	distinct            []float32
	fractions           bool
	// counts says that the values rise by one from row to row, and offset is the first less its row.
	counts bool
	offset float64
	levels []int
}

// extreme is the lowest value, how often it comes, and the next lowest. The highest is kept as a negative.
type extreme struct {
	value, next float32
	count       int
}

func (e *extreme) add(value float32) {
	switch {
	case value < e.value:
		*e = extreme{value, e.value, 1}
	case value == e.value:
		e.count++
	case value < e.next:
		e.next = value
	}
}

func (p *profile) add(value float32, row int) {
	if p.present == 0 {
		none := extreme{value: float32(math.Inf(1))}
		p.first, p.low, p.high, p.counts, p.offset = float64(value), none, none, true, float64(value)-float64(row)
	}
	p.present++
	shifted := float64(value) - p.first
	p.sum, p.squares = p.sum+shifted, p.squares+shifted*shifted
	p.low.add(value)
	p.high.add(-value)
	p.counts = p.counts && float64(value) == float64(float32(p.offset+float64(row)))
	p.fractions = p.fractions || !isWhole(value)
	if len(p.distinct) < fewValues && !slices.Contains(p.distinct, value) {
		p.distinct = append(p.distinct, value)
	}
}

func (p *profile) mean() float64 { return p.first + p.sum/float64(p.present) }

func (p *profile) deviation() float64 {
	mean := p.sum / float64(p.present)
	return math.Sqrt(max(0, p.squares/float64(p.present)-mean*mean))
}

func isWhole(value float32) bool { return float64(value) == math.Trunc(float64(value)) }

// survey profiles some columns from every stride-th row.
type survey struct {
	columns  []Column
	profiles []profile
	stride   int
}

func newSurvey(columns []Column, stride int) *survey {
	s := &survey{columns, make([]profile, len(columns)), stride}
	for i, c := range columns {
		s.profiles[i].levels = make([]int, len(c.Levels))
	}
	return s
}

// add takes a batch that starts at the given row.
func (s *survey) add(m Matrix, first int) {
	values := make([]float32, len(s.columns))
	for row := firstMultiple(first, s.stride); row < first+m.Rows; row += s.stride {
		decode(values, s.columns, m.Row(row-first))
		for i, value := range values {
			if isNaN(value) {
				continue
			}
			p := &s.profiles[i]
			p.add(value, row)
			if len(p.levels) > 0 {
				p.levels[int(value)]++
			}
		}
	}
}

func firstMultiple(from, of int) int { return (from + of - 1) / of * of }

// decode gives each column one number, which for a category is its level.
func decode(dst []float32, columns []Column, encoded []float32) {
	if len(dst) == len(encoded) {
		copy(dst, encoded)
		return
	}
	for i, c := range columns {
		if dst[i] = encoded[0]; len(c.Levels) > 2 && !isNaN(encoded[0]) {
			dst[i] = float32(c.Level(encoded))
		}
		encoded = encoded[c.Width():]
	}
}

var errEnough = errors.New("enough rows have been seen")

// scanFirst is Scan for about the first limit rows, with the number of each batch's first row.
func (f *File) scanFirst(limit int, visit func(x, y Matrix, first int)) error {
	first := 0
	err := f.scanAsSaved(func(x, y Matrix) error {
		visit(x, y, first)
		if first += x.Rows; first >= limit && first < f.rows {
			return errEnough
		}
		return nil
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}
