package main

import (
	"math"
	"slices"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/invert"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/table"
	"example.com/sounder/pkg/tie"
)

type invertFlags struct {
	invert.Request
	wants, fixes, bounds, ties []string
	out, near, like            string
	row                        int
	boundary, untie            bool
	data                       dataFlags
}

func (f *invertFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.wants, "want", nil, "`NAME=VALUE`, NAME=LO:HI, NAME=CLASS or NAME:CLASS=PROBABILITY (may be repeated)")
	flags.BoolVar(&f.boundary, "boundary", false, "want points between two classes, or on the edge of the class in --want")
	flags.StringVar(&f.like, "like", "", "want the targets in a `FILE`, such as a whole map; empty cells are don't care")
	flags.IntVar(&f.row, "row", 0, "use row `N` of --like, counting from 1")
	flags.IntVar(&f.Count, "count", 10, "find `N` points")
	flags.StringVar(&f.near, "near", "", "find the closest point to each row of a `FILE` instead")
	flags.StringArrayVar(&f.fixes, "fix", nil, "hold an input at `NAME=VALUE` (may be repeated)")
	flags.StringArrayVar(&f.bounds, "bound", nil, "keep an input within `NAME=LO:HI` (may be repeated; default: its training range)")
	flags.StringArrayVar(&f.ties, "tie", nil, "keep to a linear `EQUALITY` such as 'a + 2*b = 1' (may be repeated)")
	flags.BoolVar(&f.untie, "untie", false, "ignore the equalities that were found in the training data")
	flags.Float64Var(&f.Tolerance, "tolerance", 0, "the `MISS` that counts as a hit (default: 0.0001 of the target's standard deviation)")
	flags.Var(oneOf[invert.Rule]{&f.Rule, invert.Rules}, "rule", "how an interval is narrowed (default: safeguarded)")
	flags.Uint64Var(&f.Seed, "seed", 0, "the seed of every random choice")
	flags.StringVar(&f.out, "out", "", "the .csv `FILE` to write, or - for standard output")
	f.data.registerReading(cmd)
	_ = cmd.MarkFlagRequired("out")
	cmd.MarkFlagsOneRequired("want", "boundary", "like")
}

func (f *invertFlags) request(cmd *cobra.Command, m *model.Model) (r invert.Request, err error) {
	r = f.Request
	if r.Wants, err = f.goal(m.Schema); err != nil {
		return r, err
	}
	if r.Space, err = f.space(cmd, m); err != nil || f.near == "" {
		return r, err
	}
	options := f.data.optionsFor(m.Schema)
	options.InputsOnly = true
	file, err := dataset.Open(f.near, options)
	if err != nil {
		return r, err
	}
	defer file.Close()
	printWarnings(cmd, f.near, file.Warnings())
	rows, err := dataset.Load(file)
	if err != nil {
		return r, err
	}
	if cmd.Flags().Changed("count") && f.Count != rows.Len() {
		printWarnings(cmd, f.near, []string{"--near gives one point for each row, whatever --count is"})
	}
	r.Near = rows.X
	return r, nil
}

func (f *invertFlags) goal(schema *dataset.Schema) (wants []invert.Want, err error) {
	if f.like != "" {
		if wants, err = invert.ReadWants(f.like, f.row, f.data.optionsFor(schema)); err != nil {
			return nil, err
		}
	} else if f.row != 0 {
		return nil, badinput.Errorf("--row chooses a row of --like, which was not given")
	}
	for _, text := range f.wants {
		more, err := invert.ParseWants(text, schema.Targets)
		if err != nil {
			return nil, badinput.Errorf("--want %s: %w", text, err)
		}
		for _, w := range more {
			if slices.ContainsFunc(wants, func(other invert.Want) bool { return other.Target == w.Target && other.Class == w.Class }) {
				return nil, badinput.Errorf("--want %s: %s is wanted twice", text, table.Quote(schema.Targets[w.Target].Name))
			}
		}
		wants = append(wants, more...)
	}
	if f.boundary {
		return invert.OnBoundary(wants, schema.Targets)
	}
	return wants, nil
}

func (f *invertFlags) space(cmd *cobra.Command, m *model.Model) (space invert.Space, err error) {
	inputs := m.Schema.Inputs
	// Fixes come last, so that they win over a bound on a glob.
	for i, text := range slices.Concat(f.bounds, f.fixes) {
		flag := "--bound"
		if i >= len(f.bounds) {
			flag = "--fix"
		}
		bounds, err := invert.ParseBounds(text, inputs)
		if err != nil {
			return space, badinput.Errorf("%s %s: %w", flag, text, err)
		}
		for _, b := range bounds {
			if flag == "--fix" && b.Low != b.High {
				return space, badinput.Errorf("--fix %s: give one value, or use --bound for a range", text)
			}
			at := dataset.Width(inputs[:b.Input])
			lowest, highest := invert.Widen(m.Lowest[at]), invert.Widen(m.Highest[at])
			if math.IsInf(b.Low, 0) {
				b.Low = lowest
			}
			if math.IsInf(b.High, 0) {
				b.High = highest
			}
			if margin := (highest - lowest) / 10; inputs[b.Input].Levels == nil && !m.Imported && (b.Low < lowest-margin || b.High > highest+margin) {
				printWarnings(cmd, flag+" "+text, []string{"this goes beyond the training data, where the model is a guess"})
			}
			space.Bounds = append(space.Bounds, b)
		}
	}
	for _, text := range f.ties {
		t, err := tie.Parse(text, inputs)
		if err != nil {
			return space, badinput.Errorf("--tie %s: %w", table.Quote(text), err)
		}
		space.Ties = append(space.Ties, t)
	}
	if !f.untie {
		space.Ties = append(space.Ties, m.Ties...)
	}
	if m.Imported && len(space.Bounds) < len(inputs) {
		printWarnings(cmd, "the model was imported", []string{"its training range is a guess, so give each input a --bound"})
	}
	return space, nil
}
