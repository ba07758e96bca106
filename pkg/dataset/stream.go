package dataset

import (
	"slices"

	"example.com/sounder/pkg/badinput"
)

// Stream reads a model's inputs from a file once, in constant memory and without a temporary copy.
type Stream struct {
	origin origin
	plan   *plan
	rows   int
}

// Batch is some rows of a Stream. It belongs to the visitor.
type Batch struct {
	X Matrix
	// Kept holds the text of the kept columns, row after row.
	Kept []string
	// Unseen lists the cells with a category that the model does not have. They are missing in X.
	Unseen []Cell
}

// Cell is a row of a batch and the index of an input column.
type Cell struct{ Row, Input int }

// OpenStream finds options.Schema's inputs in a file, and the list of columns to keep, which may be empty.
func OpenStream(path string, options Options, keep string) (*Stream, error) {
	options.InputsOnly = true
	o, err := openOrigin(path, options)
	if err != nil {
		return nil, err
	}
	p, err := newPlan(o.layout(), options)
	if err == nil {
		p.kept, err = selectFor("--keep", o.layout(), keep)
	}
	if err != nil {
		o.Close()
		return nil, err
	}
	return &Stream{origin: o, plan: p}, nil
}

// KeptNames names the kept columns.
func (s *Stream) KeptNames() []string {
	names := make([]string, len(s.plan.kept))
	for i, col := range s.plan.kept {
		names[i] = s.origin.layout().names[col]
	}
	return names
}

// Each passes every row to visit, in order and in batches of at most limit rows.
func (s *Stream) Each(limit int, visit func(Batch) error) error {
	err := s.origin.read(s.plan, func(b *batch) error {
		if err := s.plan.codeCategories(b); err != nil {
			return err
		}
		s.plan.inputs.countMissing(b.x)
		s.rows += b.x.Rows
		for from := 0; from < b.x.Rows; from += limit {
			if err := visit(s.cut(b, from, min(from+limit, b.x.Rows))); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && s.rows == 0 {
		return noRows(s.origin.layout())
	}
	return err
}

func (s *Stream) cut(b *batch, from, to int) Batch {
	raw := b.x.Slice(from, to)
	out := Batch{X: s.plan.inputs.encode(raw, new([]float32)), Kept: make([]string, 0, raw.Rows*len(s.plan.kept))}
	for row := from; row < to; row++ {
		for _, col := range s.plan.kept {
			out.Kept = append(out.Kept, b.cells.text(row, col))
		}
	}
	for i, f := range s.plan.inputs {
		for row := 0; f.coder != nil && row < raw.Rows; row++ {
			if raw.Row(row)[i] == unseenCode {
				out.Unseen = append(out.Unseen, Cell{row, i})
			}
		}
	}
	return out
}

// Warnings tells what was guessed, skipped or filled in. It is complete once Each has returned.
func (s *Stream) Warnings() []string {
	return slices.Concat(s.origin.notes(), s.plan.notes, s.plan.gaps(s.rows))
}

// Close releases the file.
func (s *Stream) Close() error { return s.origin.Close() }

func noRows(l *layout) error { return badinput.Errorf("%s has no rows of data", l.path) }
