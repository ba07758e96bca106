package dataset

import "example.com/sounder/pkg/table"

// Options say how to read a file. The zero value takes a table's last column, or an archive's y, as the
// target. Lists of columns are as table.Select reads them.
type Options struct {
	Target, Inputs, Ignore string
	// Categorical lists columns whose numbers are codes for categories.
	Categorical string
	// Classify takes every target as a class.
	Classify bool
	// Group names a column whose equal values tie rows together. It is an input only if Inputs says so.
	Group string
	// Missing lists words and numbers that mean "no value", beside the usual ones.
	Missing []string
	Table   table.Options

	// Schema, if set, decides the columns and their encoding in place of the lists above: the file is read as a model's was.
	Schema *Schema
	// InputsOnly reads no targets, and needs none in the file.
	InputsOnly bool
}
