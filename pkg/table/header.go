package table

import (
	"fmt"
	"math"
	"slices"
)

// maxPreamble is how far down a header is looked for.
const maxPreamble = 50

// guessHeader returns the sample's header, or -1, and its first row of data. The header is a row with
// words in the numeric columns, above the first row that has only numbers there.
func (t *Table) guessHeader() (header, firstData int) {
	if t.delimiter == ' ' {
		t.dropCommentSigns()
	}
	numeric, width := t.numericColumns()
	shapes := make([]rowShape, min(len(t.sample), maxPreamble))
	for i := range shapes {
		shapes[i] = t.shapeOf(t.sample[i], numeric, width)
	}
	if len(numeric) == 0 {
		return t.guessAmongWords(shapes)
	}
	end := slices.IndexFunc(shapes, func(s rowShape) bool { return s.words == 0 && 2*s.numbers > len(numeric) })
	if end < 0 {
		end = len(shapes)
	}
	if header = t.bestHeader(shapes[:end]); header < 0 && end < len(shapes) && t.countsColumns(end, numeric) {
		header = end
	}
	if header < 0 {
		return -1, max(0, slices.IndexFunc(shapes, func(s rowShape) bool { return s.full || s.numbers > 0 && s.words == 0 }))
	}
	if shapes[header].numbers > 0 {
		t.Notes = append(t.Notes, fmt.Sprintf("row %d is read as the header although it holds numbers: give --header no if it is data", t.sample[header].Line))
	}
	firstData = header + 1
	for firstData < end && shapes[firstData].holdsUnits() {
		firstData++
	}
	return header, firstData
}

func (t *Table) bestHeader(shapes []rowShape) int {
	best := -1
	for i, s := range shapes {
		if s.full && s.words > 0 && (best < 0 || s.beats(shapes[best], t.sample[i].Line > t.sample[best].Line+1)) {
			best = i
		}
	}
	return best
}

func (t *Table) dropCommentSigns() {
	for i := 0; i < len(t.sample) && t.sample[i].Len() > 1 && t.sample[i].Text(0) == "#"; i++ {
		t.sample[i].cells = t.sample[i].cells[1:]
	}
}

// rowShape counts a row's filled and distinct cells, and the numbers, words and dashes in its numeric columns.
type rowShape struct {
	filled, distinct, numbers, words, dashes int
	// full tells a header or data from a title: it fills most columns, or all but the first.
	full bool
}

// holdsUnits allows for the dash that stands for no unit.
func (s rowShape) holdsUnits() bool {
	return s.numbers == 0 && s.words+s.dashes > 1 && (s.words > 0 || s.dashes == s.filled)
}

// beats reports whether a row is more like a header than an earlier one. Of two equally full rows
// of words, the later holds units unless a gap sets it apart.
func (s rowShape) beats(earlier rowShape, apart bool) bool {
	switch {
	case s.numbers > 0:
		return s.filled > earlier.filled
	case s.distinct == earlier.distinct:
		return apart || earlier.numbers > 0
	}
	return s.distinct > earlier.distinct
}

func (t *Table) shapeOf(row Row, numeric []int, width int) (s rowShape) {
	seen := map[string]bool{}
	for col := range row.extent() {
		if text := row.Text(col); text != "" {
			s.filled++
			seen[text] = true
		}
	}
	s.distinct, s.full = len(seen), 2*s.filled > width || s.filled == width-1 && row.Text(0) == ""
	for _, col := range numeric {
		switch t.kindOf(row, col) {
		case numberCell:
			s.numbers++
		case wordCell:
			s.words++
		default:
			if numberMarks[row.Text(col)] {
				s.dashes++
			}
		}
	}
	return s
}

// numericColumns looks past any preamble, and also returns the width of the data there.
func (t *Table) numericColumns() (numeric []int, width int) {
	const enough = 30
	body := t.sample[min(len(t.sample)/2, maxPreamble):]
	body = body[:min(len(body), enough)]
	used := 0
	for _, row := range body {
		used = max(used, row.extent())
	}
	for col := range used {
		var kinds [cellKinds]int
		for _, row := range body {
			kinds[t.kindOf(row, col)]++
		}
		if kinds[numberCell] > 0 && kinds[numberCell] >= kinds[wordCell] {
			numeric = append(numeric, col)
		}
		if kinds[emptyCell] < len(body) {
			width++
		}
	}
	return numeric, width
}

// guessAmongWords takes the first full row as the header, unless one of its cells comes again below.
func (t *Table) guessAmongWords(shapes []rowShape) (header, firstData int) {
	header = max(0, slices.IndexFunc(shapes, func(s rowShape) bool { return s.full }))
	first := t.sample[header]
	for _, row := range t.sample[header+1:] {
		for col := range first.extent() {
			if text := first.Text(col); text != "" && text == row.Text(col) {
				return -1, header
			}
		}
	}
	return header, header + 1
}

// countsColumns reports whether a row is made of evenly rising numbers while the next rows are not,
// as pandas' default names 0, 1, 2 and a spectrum's wavelengths are.
func (t *Table) countsColumns(index int, numeric []int) bool {
	rises := func(row Row) bool {
		values := make([]float64, len(numeric))
		for i, col := range numeric {
			values[i], _ = ParseMark(row.Text(col))
			if i > 0 && (values[i] <= values[i-1] || math.Abs((values[i]-values[i-1])/(values[1]-values[0])-1) > 1e-6) {
				return false
			}
		}
		return len(values) > 4 || len(values) > 2 && values[0] == 0 && values[1] == 1
	}
	below := t.sample[index+1:]
	if len(below) == 0 || !rises(t.sample[index]) || slices.ContainsFunc(below[:min(len(below), maxPreamble)], rises) {
		return false
	}
	// Small whole numbers can rise evenly by chance, so the names must not come again as values.
	repeats := 0
	for _, col := range numeric {
		if slices.ContainsFunc(below, func(row Row) bool { return row.Text(col) == t.sample[index].Text(col) }) {
			repeats++
		}
	}
	return 2*repeats < len(numeric)
}
