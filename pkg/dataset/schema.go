package dataset

import "strconv"

// Column is one input or target as the user knows it.
type Column struct {
	Name string `json:"name"`
	// Levels lists the categories of a text column or a class target. A number has none.
	Levels []string `json:"levels,omitempty"`
}

// Width is how many numbers encode the column. A number takes one. Two levels take one, which is 1
// for the second level. More levels take one each, of which one is 1. A missing value is NaN throughout.
func (c Column) Width() int {
	if len(c.Levels) > 2 {
		return len(c.Levels)
	}
	return 1
}

// Schema says what the numbers of a Source mean. Models store it, to read later files the same way.
type Schema struct {
	Inputs  []Column `json:"inputs"`
	Targets []Column `json:"targets"`
}

// Width is how many numbers encode the columns together.
func Width(columns []Column) int {
	total := 0
	for _, c := range columns {
		total += c.Width()
	}
	return total
}

func numbered(prefix string, count int) []Column {
	columns := make([]Column, count)
	for i := range columns {
		columns[i].Name = prefix + strconv.Itoa(i+1)
	}
	return columns
}
