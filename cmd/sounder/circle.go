package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/querylab"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

func init() {
	demos = append(demos, newCircleDemo)
	experiments = append(experiments, newCircleExperiment, newQueriesExperiment)
}

func newCircleDemo() *cobra.Command {
	var seed uint64
	cmd := &cobra.Command{
		Use:   "circle",
		Short: "Learn a circle from 150 noisy answers, by queries and at random",
		Long: `Learn the unit circle from an oracle whose inputs are jittered, once by the default query campaign and once
from as many random points. The campaign and a picture of both go into a new directory, circle-demo.`,
		Example: "  sounder demo circle",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dir, err := newDirectory("circle-demo")
			if err != nil {
				return err
			}
			demo := circleDemo{Run: filepath.Join(dir, "run"), Figure: filepath.Join(dir, "circle.png"), Labels: querylab.Circle.Budget}
			if err := demo.run(cmd, seed); err != nil {
				return err
			}
			return printResult(cmd, demo)
		},
	}
	cmd.Flags().Uint64Var(&seed, "seed", 1, "the seed of every random choice")
	return cmd
}

type circleDemo struct {
	Run     string  `json:"run"`
	Figure  string  `json:"figure"`
	Labels  int     `json:"labels"`
	Queries float64 `json:"queries_percent_wrong"`
	Random  float64 `json:"random_percent_wrong"`
	Seconds float64 `json:"campaign_seconds"`
}

func (d *circleDemo) run(cmd *cobra.Command, seed uint64) error {
	ctx, circle, began := cmd.Context(), querylab.Circle, time.Now()
	trainer := &train.Trainer{Threads: work.NewThreads(0)}
	defer trainer.Threads.Close()
	campaign, err := query.New(circle.Plan(seed), nil)
	if err != nil {
		return err
	}
	var queried *querylab.Outcome
	err = startCampaign(d.Run, campaign, func(run *rundir.Run) (err error) {
		if queried, err = circle.Finish(ctx, trainer, campaign); err != nil {
			return err
		}
		return run.Finish(queried.Model)
	})
	if err != nil {
		return err
	}
	d.Seconds = time.Since(began).Seconds()
	control := circle.Plan(seed)
	querylab.Row{Labels: d.Labels, Random: d.Labels}.AsDefaults(&control)
	random, err := circle.Try(ctx, trainer, control)
	if err != nil {
		return err
	}
	d.Queries, d.Random = queried.Error, random.Error
	picture, err := querylab.Picture(ctx, []string{"Queries", "Random points"}, queried, random)
	if err != nil {
		return err
	}
	return picture.Save(d.Figure)
}

func (d circleDemo) writeText(w io.Writer) {
	fmt.Fprintf(w, "%d labels chosen by queries leave %.2f%% of the square misclassified (%.2f s)\n", d.Labels, d.Queries, d.Seconds)
	fmt.Fprintf(w, "%d random labels leave %.2f%%\n", d.Labels, d.Random)
	fmt.Fprintf(w, "See %s, or try: sounder query status %s\n", d.Figure, d.Run)
	fmt.Fprintln(w, "One run is partly luck. For medians: sounder reproduce circle")
}

func checkSeeds(seeds int) error {
	if seeds < 1 || seeds > 1000 {
		return badinput.Errorf("--seeds must be from 1 to 1000")
	}
	return nil
}

func newCircleExperiment() *cobra.Command {
	var seeds int
	cmd := &cobra.Command{
		Use:   "circle",
		Short: "Queries and jitter on a circle (Oh, Marks and El-Sharkawi)",
		Long: `Repeat the paper's five results over many seeds, as the paper did them and with Sounder's defaults, beside a
random control with the same number of labels. The figures go into a new directory, circle-figures.`,
		Example: "  sounder reproduce circle\n  sounder reproduce circle --seeds 5",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := checkSeeds(seeds); err != nil {
				return err
			}
			dir, err := newDirectory("circle-figures")
			if err != nil {
				return err
			}
			log, result := newLogger(cmd), circleTable{Seeds: seeds}
			result.Rows, err = querylab.Reproduce(cmd.Context(), seeds, func(row querylab.Row) {
				log.Info("measured", zap.String("labels", row.Name()), zap.String("energy", row.Energy()))
			})
			if err != nil {
				return err
			}
			if result.Figures, err = result.Rows.SaveFigures(cmd.Context(), dir); err != nil {
				return err
			}
			return printResult(cmd, result)
		},
	}
	cmd.Flags().IntVar(&seeds, "seeds", 21, "repeat each result `N` times")
	return cmd
}

type circleTable struct {
	Seeds   int            `json:"seeds"`
	Rows    querylab.Table `json:"rows"`
	Figures []string       `json:"figures"`
}

func spreadText(s *querylab.Spread, format string) string {
	if s == nil {
		return "-"
	}
	return fmt.Sprintf(format+" ("+format+" to "+format+")", s.Median, s.Lower, s.Upper)
}

func (t circleTable) writeText(w io.Writer) {
	fmt.Fprintf(w, "Percent of the square misclassified: median (quartiles) of %d seeds\n\n", t.Seeds)
	rows := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(rows, "labels\tenergy\tpaper, one run\tpaper's method\tdefaults")
	for _, row := range t.Rows {
		paper := "-"
		if row.Paper > 0 {
			paper = fmt.Sprintf("%.2f", row.Paper)
		}
		fmt.Fprintf(rows, "%s\t%s\t%s\t%s\t%s\n", row.Name(), row.Energy(), paper, spreadText(row.Classic, "%.2f"), spreadText(row.Defaults, "%.2f"))
	}
	rows.Flush()
	fmt.Fprintf(w, "\nThe paper's method is a 2-8-1 sigmoid network, classic search and triplets.\nFigures: %s\n", strings.Join(t.Figures, ", "))
}

func newQueriesExperiment() *cobra.Command {
	var seeds int
	var only string
	var names []string
	for _, p := range querylab.Problems {
		names = append(names, p.Name)
	}
	cmd := &cobra.Command{
		Use:     "queries",
		Short:   "Queries against random sampling, on problems other than the circle",
		Example: "  sounder reproduce queries\n  sounder reproduce queries --problem 'thin band' --seeds 21",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := checkSeeds(seeds); err != nil {
				return err
			}
			log, result := newLogger(cmd), comparisons{Seeds: seeds}
			for _, p := range slices.DeleteFunc(slices.Clone(querylab.Problems), func(p *querylab.Problem) bool { return only != "" && p.Name != only }) {
				row, err := p.Compare(cmd.Context(), seeds)
				if err != nil {
					return err
				}
				result.Rows = append(result.Rows, row)
				log.Info("measured", zap.String("problem", p.Name))
			}
			return printResult(cmd, result)
		},
	}
	cmd.Flags().IntVar(&seeds, "seeds", 7, "repeat each result `N` times")
	cmd.Flags().Var(oneOf[string]{&only, names}, "problem", "measure only this one")
	return cmd
}

type comparisons struct {
	Seeds int                   `json:"seeds"`
	Rows  []querylab.Comparison `json:"rows"`
}

func (c comparisons) writeText(w io.Writer) {
	fmt.Fprintf(w, "Median (quartiles) of %d seeds\n\n", c.Seeds)
	rows := tabwriter.NewWriter(w, 0, 0, 3, ' ', 0)
	fmt.Fprintln(rows, "problem\tlabels\terror\tqueries\trandom\trandom, twice the labels")
	for _, row := range c.Rows {
		unit, format := "RMS", "%.3g"
		if row.Classes {
			unit, format = "% wrong", "%.2f"
		}
		fmt.Fprintf(rows, "%s\t%d\t%s\t%s\t%s\t%s\n", row.Problem, row.Labels, unit,
			spreadText(row.Queries, format), spreadText(row.Random, format), spreadText(row.Doubled, format))
	}
	rows.Flush()
}
