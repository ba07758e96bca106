package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/predict"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/table"
)

func init() { commands = append(commands, newPredictCommand) }

type predictFlags struct {
	out  string
	keep columnList
	data dataFlags
}

func newPredictCommand() *cobra.Command {
	var flags predictFlags
	cmd := &cobra.Command{
		Use:   "predict RUN DATA --out FILE",
		Short: "Predict the targets for each row of a file",
		Long: `Predict the targets for each row of DATA, in order and in constant memory. DATA need not hold the
targets, and its columns are found by name.

A .csv file gets the targets, then the probability of each class, then "outside" (how many of the row's
inputs lie beyond the training data), then the columns in --keep. An .npy file gets the outputs as float32.
Inactive outputs are empty, or NaN.`,
		Example: `  sounder predict run new.csv --keep id --out predicted.csv
  sounder predict run scenes.npz --out maps.npy
  cat new.csv | sounder predict run - --out -`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0], args[1]) },
	}
	cmd.Flags().StringVar(&flags.out, "out", "", "the .csv or .npy `FILE` to write, or - for CSV on standard output")
	cmd.Flags().Var(&flags.keep, "keep", "columns of DATA to copy into the CSV, such as an identifier")
	flags.data.registerReading(cmd)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func (f *predictFlags) isArray() bool { return strings.EqualFold(filepath.Ext(f.out), ".npy") }

func (f *predictFlags) validate(cmd *cobra.Command) error {
	switch {
	case f.out == "-" && wantsJSON(cmd):
		return badinput.Errorf("--json and --out - both need standard output: write the predictions to a file")
	case f.isArray() && f.keep != "":
		return badinput.Errorf("--keep needs a .csv file in --out, since an .npy file holds only the outputs")
	case f.out != "-" && !f.isArray() && !strings.EqualFold(filepath.Ext(f.out), ".csv"):
		return badinput.Errorf("--out %s must end in .csv or .npy", f.out)
	}
	return nil
}

func (f *predictFlags) run(cmd *cobra.Command, run, path string) error {
	if err := f.validate(cmd); err != nil {
		return err
	}
	if err := atomicfile.SpareInputs(f.out, path, run, rundir.ModelPath(run)); err != nil {
		return err
	}
	m, err := rundir.LoadModel(run)
	if err != nil {
		return err
	}
	rows, err := dataset.OpenStream(path, f.data.optionsFor(m.Schema), string(f.keep))
	if err != nil {
		return err
	}
	defer rows.Close()
	var summary *predict.Summary
	if f.out == "-" {
		summary, err = predict.CSV(cmd.Context(), m, rows, cmd.OutOrStdout())
	} else {
		err = atomicfile.Write(f.out, 0o666, func(file *os.File) (err error) {
			if f.isArray() {
				summary, err = predict.Array(cmd.Context(), m, rows, file)
			} else {
				summary, err = predict.CSV(cmd.Context(), m, rows, file)
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	printWarnings(cmd, path, summary.Warnings)
	if f.out == "-" {
		return nil
	}
	return printResult(cmd, predicted{f.out, summary})
}

type predicted struct {
	File string `json:"file"`
	*predict.Summary
}

func (p predicted) writeText(w io.Writer) {
	fmt.Fprintf(w, "Wrote %s to %s\n", table.Count(p.Rows, "prediction"), p.File)
}
