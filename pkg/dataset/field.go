package dataset

import "slices"

// field is a column that is read.
type field struct {
	Column
	// col is its place in the file, or absent.
	col int
	// coder is nil for a number.
	coder *coder
	// optional marks an input that the user did not ask for, and omitted one that turned out to be of no use.
	optional, omitted bool
	// missing counts the rows with no value.
	missing int
}

// side is the inputs or the targets.
type side []field

func (s side) cols() []int {
	cols := make([]int, len(s))
	for i, f := range s {
		cols[i] = f.col
	}
	return cols
}

func (s side) columns() []Column {
	columns := make([]Column, 0, len(s))
	for _, f := range s {
		if !f.omitted {
			columns = append(columns, f.Column)
		}
	}
	return columns
}

// isPlain reports whether the side's numbers need no encoding.
func (s side) isPlain() bool {
	return !slices.ContainsFunc(s, func(f field) bool { return f.coder != nil || f.omitted })
}

// isRun reports whether the side is exactly the numeric columns [from, from+length), of which there are some.
func (s side) isRun(from, length int) bool {
	for i := range s {
		if s[i].col != from+i || s[i].coder != nil {
			return false
		}
	}
	return len(s) == length && length > 0
}

func (s side) countMissing(raw Matrix) {
	for row := range raw.Rows {
		for i, value := range raw.Row(row) {
			if isNaN(value) {
				s[i].missing++
			}
		}
	}
}

// encode expands the categories of raw into buffer, or returns raw itself if there is nothing to do.
func (s side) encode(raw Matrix, buffer *[]float32) Matrix {
	if s.isPlain() {
		return raw
	}
	width := Width(s.columns())
	*buffer = slices.Grow((*buffer)[:0], raw.Rows*width)[:raw.Rows*width]
	dst := *buffer
	for row := range raw.Rows {
		for i, value := range raw.Row(row) {
			switch f := &s[i]; {
			case f.omitted:
			case f.coder == nil:
				dst[0], dst = value, dst[1:]
			default:
				f.Encode(dst, f.coder.level(value))
				dst = dst[f.Width():]
			}
		}
	}
	return Matrix{raw.Rows, width, *buffer}
}
