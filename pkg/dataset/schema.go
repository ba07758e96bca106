package dataset

import (
	"math"
	"slices"
	"strconv"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/table"
)

// Column is one input or target as the user knows it.
type Column struct {
	Name string `json:"name"`
	// Levels lists the categories of a text column or a class target. A number has none.
	Levels []string `json:"levels,omitempty"`
	// Position counts from 1 among the columns of the table that it came from. It is 0 in an archive.
	Position int `json:"position,omitempty"`
}

// Width is how many numbers encode the column. A number takes one. Two levels take one, which is 1
// for the second level. More levels take one each, of which one is 1. A missing value is NaN throughout.
func (c Column) Width() int {
	if len(c.Levels) > 2 {
		return len(c.Levels)
	}
	return 1
}

// Level returns the most likely level of an encoded category or of its probabilities, or -1 if it is missing.
func (c Column) Level(encoded []float32) int {
	switch {
	case isNaN(encoded[0]):
		return -1
	case len(c.Levels) > 2:
		return slices.Index(encoded, slices.Max(encoded[:len(c.Levels)]))
	case len(c.Levels) == 2 && encoded[0] > 0.5:
		return 1
	}
	return 0
}

// Label is the name of the Level, or empty if it is missing.
func (c Column) Label(encoded []float32) string {
	if level := c.Level(encoded); level >= 0 {
		return c.Levels[level]
	}
	return ""
}

// Encode writes a level, or a missing value for -1, into the column's Width numbers at the start of dst.
func (c Column) Encode(dst []float32, level int) {
	dst = dst[:c.Width()]
	switch {
	case level < 0:
		for i := range dst {
			dst[i] = nan
		}
	case len(dst) == 1:
		dst[0] = float32(level)
	default:
		clear(dst)
		dst[level] = 1
	}
}

// Schema says what the numbers of a Source mean. Models store it, to read later files the same way.
type Schema struct {
	Inputs  []Column `json:"inputs"`
	Targets []Column `json:"targets"`
	// Grid is the shape of one row's targets where they form a map, such as 75 x 20.
	Grid []int `json:"grid,omitempty"`
	// Missing lists the user's own marks for "no value", which later files are taken to share.
	Missing []string `json:"missing,omitempty"`
	// FileWidth is the number of columns in the table that it came from.
	FileWidth int `json:"file_width,omitempty"`
	// Ragged says that the rows of that table ended in a varying number of targets.
	Ragged bool `json:"ragged,omitempty"`
	// ArchiveWidths holds the widths of x and y in the archive that it came from.
	ArchiveWidths *[2]int `json:"archive_widths,omitempty"`
	// Nameless says that the names are Sounder's own, since the data had none.
	Nameless bool `json:"nameless,omitempty"`
}

// Width is how many numbers encode the columns together.
func Width(columns []Column) int {
	total := 0
	for _, c := range columns {
		total += c.Width()
	}
	return total
}

// Names lists the columns' names.
func Names(columns []Column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

// Select returns the indices of the columns that a list picks, as table.Select does.
// Numbers count the columns of the table that they came from, where there was one.
func Select(columns []Column, list string) ([]int, error) {
	var names []string
	indexAt := map[int]int{}
	for i, c := range columns {
		if c.Position == 0 || c.Position > table.MaxColumns {
			return table.Select(Names(columns), list)
		}
		names = append(names, make([]string, max(0, c.Position-len(names)))...)
		names[c.Position-1], indexAt[c.Position-1] = c.Name, i
	}
	cols, err := table.Select(names, list)
	var picked []int
	for _, col := range cols {
		if i, ok := indexAt[col]; ok {
			picked = append(picked, i)
		}
	}
	if err == nil && len(picked) == 0 {
		err = badinput.Errorf("%s is not among %s", table.Quote(list), table.List(names))
	}
	return picked, err
}

// AppendCells adds an encoded row to csv: a cell for each column, with categories as their labels.
func AppendCells(csv *table.CSV, columns []Column, encoded []float32) {
	for _, c := range columns {
		if c.Levels == nil {
			csv.Float32(encoded[0])
		} else {
			csv.Text(c.Label(encoded))
		}
		encoded = encoded[c.Width():]
	}
}

var nan = float32(math.NaN())

func isNaN(value float32) bool { return value != value }

func numbered(prefix string, count int) []Column {
	columns := make([]Column, count)
	for i := range columns {
		columns[i].Name = prefix + strconv.Itoa(i+1)
	}
	return columns
}

// HasLevels reports whether any of the columns holds categories or classes.
func HasLevels(columns []Column) bool {
	return slices.ContainsFunc(columns, func(c Column) bool { return c.Levels != nil })
}
