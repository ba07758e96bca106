// Package dataset turns users' files into rows of numbers.
package dataset

// Matrix is a dense row-major table of numbers.
type Matrix struct {
	Rows, Cols int
	Data       []float32
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix {
	return Matrix{rows, cols, make([]float32, rows*cols)}
}

// Row returns row i, sharing the matrix's memory.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Cols : (i+1)*m.Cols] }

// Slice returns rows [from, to), sharing the matrix's memory.
func (m Matrix) Slice(from, to int) Matrix {
	return Matrix{to - from, m.Cols, m.Data[from*m.Cols : to*m.Cols]}
}

// Source is a set of patterns that can be read many times and need not fit in memory.
// NaN is a missing value among the inputs and "don't care" among the targets.
type Source interface {
	Schema() *Schema
	// Len is the number of rows.
	Len() int
	// Scan passes every row to visit, in order and in batches that are valid only during the call.
	Scan(visit func(x, y Matrix) error) error
}

// Set is a Source held in memory.
type Set struct {
	Columns *Schema
	X, Y    Matrix
}

// NewSet wraps numeric inputs and targets, naming them x1, x2, ... and y1, y2, ...
func NewSet(x, y Matrix) *Set {
	return &Set{&Schema{Inputs: numbered("x", x.Cols), Targets: numbered("y", y.Cols), Nameless: true}, x, y}
}

// Schema implements Source.
func (s *Set) Schema() *Schema { return s.Columns }

// Len implements Source.
func (s *Set) Len() int { return s.X.Rows }

// Scan implements Source.
func (s *Set) Scan(visit func(x, y Matrix) error) error { return visit(s.X, s.Y) }

// Load holds a Source in memory. It shares the numbers of one that is already there.
func Load(source Source) (*Set, error) {
	switch source := source.(type) {
	case *Set:
		return source, nil
	case *File:
		if x, y, ok := source.held(); ok {
			return &Set{source.Schema(), x, y}, nil
		}
	}
	schema := source.Schema()
	set := &Set{schema, NewMatrix(source.Len(), Width(schema.Inputs)), NewMatrix(source.Len(), Width(schema.Targets))}
	done := 0
	err := source.Scan(func(x, y Matrix) error {
		copy(set.X.Data[done*x.Cols:], x.Data)
		copy(set.Y.Data[done*y.Cols:], y.Data)
		done += x.Rows
		return nil
	})
	if err != nil {
		return nil, err
	}
	return set, nil
}
