package dataset

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/internal/pipeline"
	"example.com/sounder/pkg/npy"
	"example.com/sounder/pkg/table"
)

// archive is an .npz file, seen as a table of x's columns and then y's. It can be read many times.
type archive struct {
	*table.Input
	arrays *npy.Archive
	// members indexes x and, if there is one, y.
	members []int
	rows    int
	shape   layout
	marks   []float32
}

var arrayNames = [...]string{"x", "y"}

func newArchive(in *table.Input, arrays *npy.Archive, options Options) (*archive, error) {
	a := &archive{Input: in, arrays: arrays, shape: layout{path: in.Path, format: "NumPy archive"}}
	for _, name := range arrayNames {
		member := table.Find(arrays.Names(), name)
		if member < 0 && name == "y" && options.InputsOnly {
			break
		} else if member < 0 {
			return nil, badinput.Errorf("%s has no array %s, only %s: save it with numpy.savez(file, x=inputs, y=targets)", in.Path, name, table.List(arrays.Names()))
		}
		a.members = append(a.members, member)
	}
	readers, err := a.start(len(a.members))
	if err != nil {
		return nil, err
	}
	a.rows, a.shape.archiveInputs = readers[0].Rows(), readers[0].Cols()
	for i, r := range readers {
		if r.Rows() != a.rows {
			return nil, badinput.Errorf("%s: x has %d rows but y has %d: they need one row each for every pattern", in.Path, a.rows, r.Rows())
		}
		a.shape.names = append(a.shape.names, Names(numbered(arrayNames[i], r.Cols()))...)
		if i == 1 && len(r.Shape) > 2 {
			a.shape.grid = r.Shape[1:]
		}
	}
	a.shape.columns = make([]table.Column, len(a.shape.names))
	for _, mark := range options.missingMarks() {
		if value, ok := table.ParseMark(mark); ok {
			a.marks = append(a.marks, float32(value))
		}
	}
	return a, nil
}

func (a *archive) layout() *layout { return &a.shape }

func (a *archive) notes() []string { return nil }

// start opens the first count of x and y.
func (a *archive) start(count int) (readers []*npy.Reader, err error) {
	readers = make([]*npy.Reader, count)
	for i := range readers {
		if readers[i], err = a.arrays.Array(a.members[i]); err != nil {
			return nil, a.damaged(i, err)
		}
	}
	return readers, nil
}

func (a *archive) damaged(array int, err error) error {
	return badinput.Errorf("%s: array %s cannot be read: %w", a.Path, arrayNames[array], err)
}

// fitsInMemory reports whether the archive is small enough to decode once and keep.
func (a *archive) fitsInMemory() bool { return 4*a.rows*len(a.shape.names) <= maxHeldBytes }

// arrayRows is a batch of x and y as the file has them.
type arrayRows struct {
	*archive
	batch
	first  int
	arrays [2]Matrix
}

func (a *archive) read(p *plan, visit func(*batch) error) error {
	return a.readInto(p, func(_, rows, cols, _ int) Matrix { return NewMatrix(rows, cols) }, visit)
}

// isWhole reports whether the plan takes x and y just as they stand.
func (a *archive) isWhole(p *plan) bool {
	inputs := a.shape.archiveInputs
	return p.inputs.isRun(0, inputs) && p.targets.isRun(inputs, len(a.shape.names)-inputs)
}

// readWhole is read for a plan that isWhole. It decodes straight into two matrices, so that nothing is copied.
func (a *archive) readWhole(p *plan, visit func(*batch) error) (x, y Matrix, err error) {
	whole := [2]Matrix{NewMatrix(a.rows, len(p.inputs)), NewMatrix(a.rows, len(p.targets))}
	err = a.readInto(p, func(array, rows, _, first int) Matrix { return whole[array].Slice(first, first+rows) }, visit)
	return whole[0], whole[1], err
}

// readInto decodes each batch of an array into the memory that space gives for it.
func (a *archive) readInto(p *plan, space func(array, rows, cols, first int) Matrix, visit func(*batch) error) error {
	count := 1
	if p.lastColumn() >= a.shape.archiveInputs {
		count = 2
	}
	readers, err := a.start(count)
	if err != nil {
		return err
	}
	step := max(1, 4*batchCells/len(a.shape.names))
	decode := func(emit func(*arrayRows) error) error {
		for first := 0; first < a.rows; first += step {
			b := &arrayRows{archive: a, first: first}
			for i, r := range readers {
				b.arrays[i] = space(i, min(step, a.rows-first), r.Cols(), first)
				if err := npy.Read(r, b.arrays[i].Data); err != nil {
					return a.damaged(i, err)
				}
			}
			if err := emit(b); err != nil {
				return err
			}
		}
		return nil
	}
	return pipeline.Run(decode, func(b *arrayRows) error { return b.pick(p) }, func(b *arrayRows) error { return visit(&b.batch) })
}

func (b *arrayRows) pick(p *plan) error {
	for _, array := range b.arrays {
		for _, mark := range b.marks {
			for i, value := range array.Data {
				if value == mark {
					array.Data[i] = nan
				}
			}
		}
	}
	var err error
	if b.x, err = b.gather(p.inputs); err == nil {
		b.y, err = b.gather(p.targets)
	}
	b.cells = b
	return err
}

// gather shares an array's memory when all of it is wanted as it stands.
func (b *arrayRows) gather(s side) (Matrix, error) {
	m := b.arrays[0]
	if s.isRun(b.shape.archiveInputs, b.arrays[1].Cols) {
		m = b.arrays[1]
	} else if !s.isRun(0, m.Cols) {
		m = NewMatrix(m.Rows, len(s))
		for row := range m.Rows {
			for i, f := range s {
				m.Data[row*m.Cols+i] = b.value(row, f.col)
			}
		}
	}
	if cell := slices.IndexFunc(m.Data, isInfinite); cell >= 0 {
		return m, b.errorf(cell/m.Cols, s[cell%m.Cols].col, "the value is infinite, or too large for float32: correct it, or make it NaN for no value")
	}
	return m, nil
}

func isInfinite(value float32) bool {
	const exponentOnly = 0xff << 24
	return math.Float32bits(value)<<1 == exponentOnly
}

func (b *arrayRows) value(row, col int) float32 {
	switch {
	case col == absent:
		return nan
	case col < b.shape.archiveInputs:
		return b.arrays[0].Row(row)[col]
	}
	return b.arrays[1].Row(row)[col-b.shape.archiveInputs]
}

func (b *arrayRows) text(row, col int) string {
	if value := b.value(row, col); !isNaN(value) {
		return strconv.FormatFloat(float64(value), 'f', -1, 32)
	}
	return ""
}

func (b *arrayRows) label(row, col int) (string, error) { return b.text(row, col), nil }

func (b *arrayRows) errorf(row, col int, format string, args ...any) error {
	return badinput.Errorf("%s, row %d, column %s: %s", b.Path, b.first+row+1, b.shape.names[col], fmt.Sprintf(format, args...))
}
