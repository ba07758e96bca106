package dataset

import (
	"cmp"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/table"
)

// File is a Source read from a table or a NumPy archive, in bounded memory.
type File struct {
	origin origin
	layout *layout
	plan   *plan
	schema *Schema
	rows   int
	groups []int32
	// store is nil for a large archive, which is decoded again at each Scan.
	store *store
	// idleRows counts the rows with no target, and blindRows those of training data with targets but no input.
	idleRows, blindRows int
	// forModel says that a model's Schema chose the columns.
	forModel bool
}

// Open reads the file at path, or standard input for "-". Faults in the rows of a very large archive
// show only in Scan. All others are found here.
func Open(path string, options Options) (*File, error) {
	f, err := start(path, options)
	if err != nil {
		return nil, err
	}
	if err := f.finish(options); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// OpenPair opens training data, and test data to be read in the same way. Where the first needs no
// rows to know its columns, the two are read side by side, since each is inflated by only one core.
func OpenPair(path, testPath string, options Options) (data, test *File, err error) {
	if data, err = start(path, options); err != nil {
		return nil, nil, err
	}
	var reading errgroup.Group
	if data.isPlainArchive() {
		if err = data.settle(options); err == nil {
			reading.Go(data.read)
		}
	} else {
		err = data.finish(options)
	}
	if err == nil {
		test, err = Open(testPath, Options{Schema: data.schema, Missing: options.Missing, Table: options.Table})
	}
	if err = cmp.Or(reading.Wait(), err); err != nil {
		if data.Close(); test != nil {
			test.Close()
		}
		return nil, nil, err
	}
	return data, test, nil
}

// start reads as far as the names of the columns.
func start(path string, options Options) (*File, error) {
	o, err := openOrigin(path, options)
	if err != nil {
		return nil, err
	}
	f := &File{origin: o, layout: o.layout(), forModel: options.Schema != nil}
	if f.plan, err = newPlan(f.layout, options); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *File) finish(options Options) error {
	if err := f.read(); err != nil {
		return err
	}
	return f.settle(options)
}

func (f *File) isPlainArchive() bool {
	return f.layout.isArchive() && f.plan.inputs.isPlain() && f.plan.targets.isPlain()
}

func (f *File) read() error {
	p := f.plan
	a, isArchive := f.origin.(*archive)
	if f.isPlainArchive() && !a.fitsInMemory() && p.group == nil {
		f.rows = a.rows
		return nil
	}
	f.store = new(store)
	var err error
	if isArchive && a.fitsInMemory() && a.isWhole(p) {
		var x, y Matrix
		if x, y, err = a.readWhole(p, f.tally); err == nil {
			err = f.store.add(x, y)
		}
	} else {
		err = f.origin.read(p, func(b *batch) error {
			if err := f.tally(b); err != nil {
				return err
			}
			return f.store.add(b.x, b.y)
		})
	}
	switch {
	case err != nil:
		return err
	case f.rows == 0:
		return noRows(f.layout)
	case f.idleRows == f.rows:
		return f.noTarget()
	case f.idleRows+f.blindRows == f.rows:
		return badinput.Errorf("%s has no row with both an input and a target", f.layout.path)
	}
	return nil
}

// tally notes a batch's categories, groups and missing values.
func (f *File) tally(b *batch) error {
	p := f.plan
	if err := p.codeCategories(b); err != nil {
		return err
	}
	p.inputs.countMissing(b.x)
	if !f.layout.isArchive() { // where don't-care cells are the rule, and far too many to count in passing
		p.targets.countMissing(b.y)
	}
	for row := range b.x.Rows {
		if !hasValue(b.y.Slice(row, row+1)) {
			f.idleRows++
		} else if !f.forModel && !hasValue(b.x.Slice(row, row+1)) {
			f.blindRows++
		}
		if p.group != nil {
			label, err := b.cells.label(row, p.group.col)
			if err != nil {
				return err
			}
			f.groups = append(f.groups, int32(p.group.coder.code(label)))
		}
	}
	f.rows += b.x.Rows
	return nil
}

func hasValue(m Matrix) bool {
	return slices.ContainsFunc(m.Data, func(value float32) bool { return !isNaN(value) })
}

func (f *File) noTarget() error {
	if len(f.plan.targets) == 0 {
		return nil
	}
	return badinput.Errorf("%s has no active target: every value of %s is missing", f.layout.path, table.List(Names(f.plan.targets.columns())))
}

// Schema implements Source.
func (f *File) Schema() *Schema { return f.schema }

// Len implements Source.
func (f *File) Len() int { return f.rows }

// Scan implements Source. In training data, the targets of a row with no input at all are don't care:
// filled in, such rows would all teach different things at one point.
func (f *File) Scan(visit func(x, y Matrix) error) error {
	if f.blindRows == 0 {
		return f.scanAsSaved(visit)
	}
	return Retarget(asSaved{f}, func(x, y []float32) {
		if !hasValue(Matrix{Data: x}) {
			for i := range y {
				y[i] = nan
			}
		}
	}).Scan(visit)
}

type asSaved struct{ *File }

func (s asSaved) Scan(visit func(x, y Matrix) error) error { return s.scanAsSaved(visit) }

func (f *File) scanAsSaved(visit func(x, y Matrix) error) error {
	if f.store == nil {
		return f.scanArchive(visit)
	}
	var xBuffer, yBuffer []float32
	step := f.rows
	if !f.plan.inputs.isPlain() || !f.plan.targets.isPlain() {
		step = max(1, 4*batchCells/(Width(f.schema.Inputs)+Width(f.schema.Targets)))
	}
	return f.store.scan(func(x, y Matrix) error {
		for from := 0; from < x.Rows; from += step {
			to := min(from+step, x.Rows)
			if err := visit(f.plan.inputs.encode(x.Slice(from, to), &xBuffer), f.plan.targets.encode(y.Slice(from, to), &yBuffer)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *File) scanArchive(visit func(x, y Matrix) error) error {
	anyTarget := false
	err := f.origin.read(f.plan, func(b *batch) error {
		anyTarget = anyTarget || hasValue(b.y)
		return visit(b.x, b.y)
	})
	if err == nil && !anyTarget {
		return f.noTarget()
	}
	return err
}

// held returns all the rows, if they lie in memory in one piece as Scan would give them.
func (f *File) held() (x, y Matrix, ok bool) {
	if f.store == nil || f.blindRows > 0 || len(f.store.held) != 1 || f.store.file != nil || !f.plan.inputs.isPlain() || !f.plan.targets.isPlain() {
		return x, y, false
	}
	return f.store.held[0][0], f.store.held[0][1], true
}

// Groups numbers each row's group from 0, in order of first appearance. It is nil without Options.Group.
// Rows with no value in that column form one group.
func (f *File) Groups() []int32 { return f.groups }

// Close releases the file and its temporary copy. A Set loaded from it stays valid.
func (f *File) Close() error {
	err := f.origin.Close()
	if f.store != nil {
		err = errors.Join(err, f.store.close())
		f.store.held = nil
	}
	return err
}
