package dataset

import "slices"

// Role is what a column is used for.
type Role string

// The roles.
const (
	RoleInput  Role = "input"
	RoleTarget Role = "target"
	RoleUnused Role = "unused"
)

// Summary shows how a file was read.
type Summary struct {
	Format string `json:"format"`
	Header bool   `json:"header"`
	Rows   int    `json:"rows"`
	Grid   []int  `json:"grid,omitempty"`
	// Columns are in the file's order.
	Columns  []ColumnSummary `json:"columns"`
	Warnings []string        `json:"warnings"`
}

// ColumnSummary describes one column of a file. Unused columns are not read, so only their type is known.
type ColumnSummary struct {
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Type is "number" or "category", and for an unused column may also be "text", "date" or "empty".
	Type    string       `json:"type"`
	Missing int          `json:"missing"`
	Numbers *NumberStats `json:"numbers,omitempty"`
	Levels  []LevelCount `json:"levels,omitempty"`
}

// NumberStats describes the values that a numeric column has.
type NumberStats struct {
	Min       float32 `json:"min"`
	Max       float32 `json:"max"`
	Mean      float64 `json:"mean"`
	Deviation float64 `json:"deviation"`
}

// LevelCount is a category and its number of rows.
type LevelCount struct {
	Level string `json:"level"`
	Rows  int    `json:"rows"`
}

// Inspect reads every row to describe the file.
func (f *File) Inspect() (*Summary, error) {
	inputs, targets := newSurvey(f.schema.Inputs, 1), newSurvey(f.schema.Targets, 1)
	err := f.scanFirst(f.rows, func(x, y Matrix, first int) {
		inputs.add(x, first)
		targets.add(y, first)
	})
	if err != nil {
		return nil, err
	}
	l := f.layout
	s := &Summary{Format: l.format, Header: l.named, Rows: f.rows, Grid: f.schema.Grid, Warnings: append([]string{}, f.Warnings()...)}
	for col, name := range l.names {
		s.Columns = append(s.Columns, ColumnSummary{Name: name, Role: RoleUnused, Type: l.typeOf(col)})
	}
	s.describe(f.plan.inputs, inputs, RoleInput)
	s.describe(f.plan.targets, targets, RoleTarget)
	return s, nil
}

func (l *layout) typeOf(col int) string {
	switch c := l.columns[col]; {
	case c.Empty:
		return "empty"
	case c.Dates:
		return "date"
	case c.Text:
		return "text"
	}
	return "number"
}

func (s *Summary) describe(fields side, found *survey, role Role) {
	for i, f := range slices.DeleteFunc(slices.Clone(fields), func(f field) bool { return f.omitted }) {
		if f.col == absent {
			continue
		}
		p, c := found.profiles[i], &s.Columns[f.col]
		c.Role, c.Type, c.Missing = role, "number", s.Rows-p.present
		for level, name := range f.Levels {
			c.Type, c.Levels = "category", append(c.Levels, LevelCount{name, p.levels[level]})
		}
		if f.Levels == nil && p.present > 0 {
			c.Numbers = &NumberStats{p.low.value, -p.high.value, p.mean(), p.deviation()}
		}
	}
}
