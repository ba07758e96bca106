package tie

import (
	"errors"
	"math"
	"slices"
	"strconv"

	"example.com/sounder/pkg/dataset"
)

const (
	// maxInputs keeps the search a negligible part of training.
	maxInputs = 128
	// closeness is the share of an input's spread that rounding may leave unexplained.
	closeness = 2e-3
)

var errEnough = errors.New("enough rows")

// Find returns the equalities that the numeric inputs obey in every complete row of the data.
// Each has a weight of 1 on its last input.
func Find(data dataset.Source) ([]Tie, error) {
	var numeric []int
	width := 0
	for _, c := range data.Schema().Inputs {
		if c.Levels == nil {
			numeric = append(numeric, width)
		}
		width += c.Width()
	}
	if len(numeric) < 2 || len(numeric) > maxInputs {
		return nil, nil
	}
	// Most data shows in its first rows that it has none.
	var ties []Tie
	for _, limit := range []int{8 * maxInputs, math.MaxInt} {
		m := &moments{numeric: numeric, width: width}
		err := data.Scan(func(x, _ dataset.Matrix) error { return m.add(x, limit) })
		if err != nil && !errors.Is(err, errEnough) {
			return nil, err
		}
		if ties = m.ties(); len(ties) == 0 && !m.constant || err == nil {
			break
		}
	}
	return ties, nil
}

// moments sums products of the inputs' offsets from the first row, after a leading 1.
type moments struct {
	numeric []int
	width   int
	first   []float32
	sums    [][]float64
	rows    int
	// changes counts the rows that differ from the one before, since repeats are no evidence.
	changes  int
	previous []float64
	// constant says that ties met an input that has not varied.
	constant bool
}

func (m *moments) add(x dataset.Matrix, limit int) error {
	offsets := make([]float64, len(m.numeric)+1)
	offsets[0] = 1
	for r := range x.Rows {
		row := x.Row(r)
		if slices.ContainsFunc(m.numeric, func(at int) bool { return row[at] != row[at] }) {
			continue
		}
		if m.rows++; m.rows > limit {
			return errEnough
		}
		if m.first == nil {
			m.first = slices.Clone(row)
			for i := range offsets {
				m.sums = append(m.sums, make([]float64, i+1))
			}
		}
		for i, at := range m.numeric {
			offsets[i+1] = float64(row[at]) - float64(m.first[at])
		}
		if !slices.Equal(offsets, m.previous) {
			m.changes, m.previous = m.changes+1, append(m.previous[:0], offsets...)
		}
		for i, sums := range m.sums {
			for j := range sums {
				sums[j] += float64(offsets[i] * offsets[j])
			}
		}
	}
	return nil
}

func (m *moments) dot(a, b []float64) (total float64) {
	for i, sums := range m.sums {
		for j := 0; a[i] != 0 && j < len(b); j++ {
			if j > i {
				total += float64(a[i] * b[j] * m.sums[j][i])
			} else {
				total += float64(a[i] * b[j] * sums[j])
			}
		}
	}
	return total
}

// ties takes from each input all that the earlier ones explain, and keeps the forms that leave nothing.
func (m *moments) ties() (ties []Tie) {
	if m.changes < 2*len(m.numeric)+10 {
		m.constant = true
		return nil
	}
	var basis [][]float64
	var sizes []float64
	variations := make([]float64, len(m.sums))
	for i, sums := range m.sums {
		form, unit := make([]float64, len(m.sums)), make([]float64, len(m.sums))
		form[i], unit[i], variations[i] = 1, 1, sums[i]-float64(sums[0]*sums[0]/m.sums[0][0])
		for k, earlier := range basis {
			share := m.dot(unit, earlier) / sizes[k]
			for j, v := range earlier {
				form[j] -= float64(share * v)
			}
		}
		switch left := m.dot(form, form); {
		case sums[i] == 0:
			m.constant = true
		case left > closeness*closeness*variations[i]:
			basis, sizes = append(basis, form), append(sizes, left)
		default:
			ties = append(ties, m.tidy(form, variations, i))
		}
	}
	return ties
}

// tidy gives a form the shortest numbers that fit the data about as well.
func (m *moments) tidy(form, variations []float64, last int) Tie {
	rows := m.sums[0][0]
	slack := 3*math.Sqrt(max(m.dot(form, form), 0)/rows) + float64(1e-6*math.Sqrt(variations[last]/rows))
	t := Tie{Weights: make([]float64, m.width), Slack: shorten(4*slack, slack)}
	for i, at := range m.numeric[:last] {
		if variations[i+1] > 0 {
			t.Weights[at] = shorten(form[i+1], slack/math.Sqrt(variations[i+1]/rows))
			t.Total += float64(t.Weights[at] * (float64(m.first[at]) + m.sums[i+1][0]/rows))
		}
	}
	t.Total = shorten(t.Total, slack)
	return t
}

func shorten(value, within float64) float64 {
	short := 0.
	for digits := 1; digits <= 17 && math.Abs(short-value) > within; digits++ {
		short, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', digits, 64), 64)
	}
	return short
}
