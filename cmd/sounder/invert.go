package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/invert"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/table"
)

func init() { commands = append(commands, newInvertCommand) }

func newInvertCommand() *cobra.Command {
	var flags invertFlags
	cmd := &cobra.Command{
		Use:   "invert RUN --want NAME=VALUE --count N --out FILE.csv",
		Short: "Find inputs that give the outputs you want",
		Long: `Find distinct, well-spread inputs at which the model gives wanted outputs, or that lie on a class boundary.

Inputs keep to their range in the training data unless --bound or --fix says otherwise, and to any linear
equality that the training data obeys. The file gets the inputs, the predictions, and each point's "miss".
If the target is out of reach, it gets the nearest misses and the exit status is 1.`,
		Example: `  sounder invert run --want deflection_mm=2 --fix material=steel --count 20 --out designs.csv
  sounder invert run --boundary --count 1000 --out boundary.csv
  sounder invert run --want lift=1.2 --want drag=:0.02 --near today.csv --out closest.csv
  sounder invert run --want stab=0 --tie 'p1 = -(p2 + p3 + p4)' --out edge.csv
  sounder invert run --like test.npz --row 7 --out scenes.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	flags.register(cmd)
	return cmd
}

func (f *invertFlags) run(cmd *cobra.Command, run string) error {
	switch {
	case f.out == "-" && wantsJSON(cmd):
		return badinput.Errorf("--json and --out - both need standard output: write the points to a file")
	case f.out != "-" && !strings.EqualFold(filepath.Ext(f.out), ".csv"):
		return badinput.Errorf("--out %s must end in .csv", f.out)
	}
	if err := atomicfile.SpareInputs(f.out, f.near, f.like, run); err != nil {
		return err
	}
	m, err := rundir.LoadModel(run)
	if err != nil {
		return err
	}
	request, err := f.request(cmd, m)
	if err != nil {
		return err
	}
	began := time.Now()
	result, err := invert.Solve(cmd.Context(), m, request)
	if err != nil {
		return err
	}
	summary := inverted{File: f.out, Points: len(result.Points), Met: result.Met(), Asked: cmp.Or(request.Near.Rows, request.Count),
		Evaluations: result.Evaluations, Seconds: time.Since(began).Seconds(), Ties: []string{}, fitted: result.Overdetermined && f.Tolerance == 0}
	for _, t := range request.Ties {
		summary.Ties = append(summary.Ties, t.Text(m.Schema.Inputs))
	}
	if len(result.Points) > 0 {
		byMiss := func(a, b invert.Point) int { return cmp.Compare(a.Miss, b.Miss) }
		summary.LeastMiss, summary.WorstMiss = slices.MinFunc(result.Points, byMiss).Miss, slices.MaxFunc(result.Points, byMiss).Miss
	}
	if f.out == "-" {
		err = invert.WriteCSV(cmd.OutOrStdout(), m, request, result.Points)
		summary.writeText(cmd.ErrOrStderr())
	} else if err = atomicfile.Write(f.out, 0o666, func(file *os.File) error { return invert.WriteCSV(file, m, request, result.Points) }); err == nil {
		err = printResult(cmd, summary)
	}
	if err == nil && summary.Met == 0 && !summary.fitted {
		return fmt.Errorf("the target is out of reach within the bounds: the nearest point found misses it by %.4g", summary.LeastMiss)
	}
	return err
}

type inverted struct {
	File        string   `json:"file"`
	Asked       int      `json:"asked"`
	Points      int      `json:"points"`
	Met         int      `json:"met"`
	LeastMiss   float64  `json:"least_miss"`
	WorstMiss   float64  `json:"worst_miss"`
	Ties        []string `json:"ties"`
	Evaluations float64  `json:"evaluations_per_point,omitempty"`
	Seconds     float64  `json:"seconds"`
	// fitted says that the best fit was all that could be expected.
	fitted bool
}

func (r inverted) writeText(w io.Writer) {
	switch {
	case r.Met == r.Points && r.Met > 0:
		fmt.Fprintf(w, "Wrote %s to %s. The largest miss is %.2g\n", table.Count(r.Points, "point"), r.File, r.WorstMiss)
		if r.Points < r.Asked {
			fmt.Fprintf(w, "%d were asked for, but no other distinct point was found\n", r.Asked)
		}
	case r.Met > 0:
		fmt.Fprintf(w, "Wrote %d points to %s. The target is out of reach for %d of them, by up to %.4g\n", r.Points, r.File, r.Points-r.Met, r.WorstMiss)
	default:
		fmt.Fprintf(w, "Wrote the nearest %s to %s, with a miss of %.4g at best\n", table.Count(r.Points, "point"), r.File, r.LeastMiss)
		if r.fitted {
			fmt.Fprintln(w, "An exact match is out of reach: there are more values to meet than inputs to move")
		}
	}
	for _, t := range r.Ties {
		fmt.Fprintf(w, "Kept to %s\n", t)
	}
}
