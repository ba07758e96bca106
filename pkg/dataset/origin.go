package dataset

import (
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/npy"
	"example.com/sounder/pkg/table"
)

// batchCells is the size of a batch of rows: small enough to stay in cache from one step to the next.
const batchCells = 1 << 16

// layout is what a file shows before its rows are read.
type layout struct {
	path, format string
	names        []string
	columns      []table.Column
	named        bool
	// archiveInputs is the width of an archive's x, which the columns of its y follow. It is 0 for a table.
	archiveInputs int
	grid          []int
}

func (l *layout) isArchive() bool { return l.archiveInputs > 0 }

// origin is a table or an archive.
type origin interface {
	layout() *layout
	// read passes on the columns that the plan picks, in order. Batches belong to visit, but for their cells.
	read(p *plan, visit func(*batch) error) error
	// notes tells what was guessed or skipped so far.
	notes() []string
	Close() error
}

// batch holds rows before their categories are encoded: one number for each column, which for a category is its code.
type batch struct {
	x, y Matrix
	// cells gives the file's own view of the rows. It is valid only during the visit.
	cells cells
}

type cells interface {
	// label is a cell as a category, or empty if it has no value.
	label(row, col int) (string, error)
	// text is a cell as the file has it.
	text(row, col int) string
	errorf(row, col int, format string, args ...any) error
}

func openOrigin(path string, options Options) (origin, error) {
	in, err := table.OpenInput(path)
	if err != nil {
		return nil, err
	}
	if in.IsZip() {
		a, err := openIfArchive(in, options)
		if err != nil {
			in.Close()
			return nil, err
		} else if a != nil {
			return a, nil
		}
	}
	options.Table.Missing = options.missingMarks()
	if options.Schema != nil {
		for _, c := range slices.Concat(options.Schema.Inputs, options.Schema.Targets) {
			options.Table.KeepTotals = options.Table.KeepTotals || slices.ContainsFunc(c.Levels, table.IsTotalLabel)
		}
	}
	t, err := in.Table(options.Table)
	if err != nil {
		return nil, err
	}
	return &tableOrigin{Table: t}, nil
}

// openIfArchive returns nil for a zip file with no arrays, which may be a workbook.
func openIfArchive(in *table.Input, options Options) (*archive, error) {
	whole, err := in.Whole()
	if err != nil {
		return nil, err
	}
	arrays, err := npy.OpenArchive(whole, whole.Size())
	if err != nil {
		return nil, badinput.Errorf("%s: %w", in.Path, err)
	}
	if len(arrays.Names()) == 0 {
		return nil, nil
	}
	return newArchive(in, arrays, options)
}

func (o Options) missingMarks() []string {
	marks := slices.Concat(o.Missing, o.Table.Missing)
	if o.Schema != nil {
		marks = append(marks, o.Schema.Missing...)
	}
	return marks
}
