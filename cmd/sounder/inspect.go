package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/dataset"
)

func init() { commands = append(commands, newInspect) }

func newInspect() *cobra.Command {
	var data dataFlags
	cmd := &cobra.Command{
		Use:   "inspect DATA",
		Short: "Show how a file would be read, and what looks wrong in it",
		Long: `Show what train would make of a file: its format, each column's role, type and range, and warnings
of likely missing marks, row numbers and inputs that give a target away.

DATA is delimited text, xlsx, ARFF, Parquet, npy or npz, plain or gzipped, or - for standard input.`,
		Example: `  sounder inspect runs.csv
  sounder inspect air.csv --target '*(GT)' --missing -200`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			file, err := dataset.Open(args[0], data.options())
			if err != nil {
				return err
			}
			defer file.Close()
			summary, err := file.Inspect()
			if err != nil {
				return err
			}
			return printResult(cmd, inspection{summary})
		},
	}
	data.register(cmd)
	return cmd
}

type inspection struct{ *dataset.Summary }

func (s inspection) writeText(w io.Writer) {
	header := "no header"
	if s.Header {
		header = "with a header"
	}
	fmt.Fprintf(w, "%d rows, %d columns: %s, %s\n", s.Rows, len(s.Columns), s.Format, header)
	if s.Grid != nil {
		fmt.Fprintf(w, "The targets form a grid of %s.\n", strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Grid), "[]"), " ", " x "))
	}
	fmt.Fprintln(w)
	s.writeColumns(w)
	if len(s.Warnings) > 0 {
		fmt.Fprintln(w)
	}
	for _, warning := range s.Warnings {
		fmt.Fprintln(w, "warning:", warning)
	}
}

// writeColumns shortens a long run of like columns to its ends.
func (s inspection) writeColumns(w io.Writer) {
	const longestRun, shownAtEnds = 40, 3
	out := newColumns(w)
	defer out.Flush()
	fmt.Fprintln(out, "#\tcolumn\trole\ttype\tmissing\tvalues")
	for first := 0; first < len(s.Columns); {
		run := s.Columns[first:]
		if end := slices.IndexFunc(run, func(c dataset.ColumnSummary) bool { return c.Role != run[0].Role || c.Type != run[0].Type }); end >= 0 {
			run = run[:end]
		}
		for i, c := range run {
			switch {
			case len(run) <= longestRun || i < shownAtEnds || i >= len(run)-shownAtEnds:
				fmt.Fprintf(out, "%d\t%s\t%s\t%s\t%s\n", first+i+1, printable(c.Name), c.Role, c.Type, describeValues(c))
			case i == shownAtEnds:
				fmt.Fprintf(out, "\t...\t\t\t\t%d more, which --json lists\n", len(run)-2*shownAtEnds)
			}
		}
		first += len(run)
	}
}

// describeValues fills the last two cells of a column's line.
func describeValues(c dataset.ColumnSummary) string {
	const shownLevels = 6
	if c.Role == dataset.RoleUnused {
		return "-\t-"
	}
	if n := c.Numbers; n != nil {
		return fmt.Sprintf("%d\t%.6g to %.6g, mean %.4g, sd %.4g", c.Missing, n.Min, n.Max, n.Mean, n.Deviation)
	}
	var levels []string
	for _, level := range c.Levels[:min(len(c.Levels), shownLevels)] {
		levels = append(levels, fmt.Sprintf("%s (%d)", printable(level.Level), level.Rows))
	}
	if len(c.Levels) > shownLevels {
		levels = append(levels, fmt.Sprintf("and %d more", len(c.Levels)-shownLevels))
	}
	return fmt.Sprintf("%d\t%s", c.Missing, strings.Join(levels, ", "))
}
