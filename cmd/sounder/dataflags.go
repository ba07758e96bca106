package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/table"
)

// dataFlags are the flags of every command that reads DATA.
type dataFlags struct{ chosen dataset.Options }

// register adds the flags that choose columns, and those of registerReading.
func (d *dataFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var((*columnList)(&d.chosen.Target), "target", "columns to predict: names, globs, numbers from 1, ranges such as 24-30 (default: the last)")
	flags.Var((*columnList)(&d.chosen.Inputs), "inputs", "columns to predict from (default: all the others)")
	flags.Var((*columnList)(&d.chosen.Ignore), "ignore", "columns to leave out")
	flags.Var((*columnList)(&d.chosen.Categorical), "categorical", "columns whose numbers are codes for categories")
	flags.BoolVar(&d.chosen.Classify, "classify", false, "take numeric targets as classes")
	d.registerReading(cmd)
}

// registerReading adds the flags that say how a file is written, for commands whose columns a model decides.
func (d *dataFlags) registerReading(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&d.chosen.Missing, "missing", nil, "a `VALUE` that marks a missing cell, such as -200 (may be repeated)")
	flags.StringVar(&d.chosen.Table.Sheet, "sheet", "", "the `NAME` of a workbook's sheet (default: the first that is not empty)")
	flags.Var(oneOf[table.Header]{&d.chosen.Table.Header, []table.Header{table.HeaderYes, table.HeaderNo}}, "header", "whether the first row names the columns (default: guessed)")
	flags.Var(oneOf[string]{&d.chosen.Table.Decimal, []string{".", ","}}, "decimal", "the decimal mark (default: guessed)")
}

func (d *dataFlags) options() dataset.Options { return d.chosen }

// optionsFor reads a later file as the data behind schema was read.
func (d *dataFlags) optionsFor(schema *dataset.Schema) dataset.Options {
	return dataset.Options{Schema: schema, Missing: d.chosen.Missing, Table: d.chosen.Table}
}

// printWarnings writes what was noticed about a file to standard error.
func printWarnings(cmd *cobra.Command, path string, warnings []string) {
	for _, warning := range warnings {
		fmt.Fprintf(cmd.ErrOrStderr(), "warning: %s: %s\n", path, warning)
	}
}

// columnList is a flag of type COLS. Giving it again adds to the list.
type columnList string

func (l *columnList) String() string { return string(*l) }
func (l *columnList) Type() string   { return "COLS" }

func (l *columnList) Set(list string) error {
	if list == "" {
		return errors.New("name at least one column")
	}
	if *l != "" {
		*l += ","
	}
	*l += columnList(list)
	return nil
}

// oneOf is a flag that takes one of a few words.
type oneOf[T ~string] struct {
	value   *T
	allowed []T
}

func (o oneOf[T]) String() string { return string(*o.value) }

func (o oneOf[T]) Type() string {
	words := make([]string, len(o.allowed))
	for i, word := range o.allowed {
		words[i] = string(word)
	}
	return strings.Join(words, "|")
}

func (o oneOf[T]) Set(word string) error {
	if !slices.Contains(o.allowed, T(word)) {
		return fmt.Errorf("use %s", o.Type())
	}
	*o.value = T(word)
	return nil
}
