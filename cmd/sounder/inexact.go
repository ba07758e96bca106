package main

import (
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/inexact"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/sonar"
	"example.com/sounder/pkg/train"
)

func init() { experiments = append(experiments, newInexactCommand) }

type inexactFlags struct {
	inexact.Experiment
	only, train, test string
	effort            train.Effort
	page              pageFlags
}

func newInexactCommand() *cobra.Command {
	f := inexactFlags{effort: train.Quick}
	cmd := &cobra.Command{
		Use:   "inexact",
		Short: "Compare ways to train a network that has few bits, or noise",
		Long: `Measure test error against bits and against noise, on the circle and on sonar maps. A float network is
trained by backpropagation, and is then just rounded, or trained further through the inexact forward pass
by backpropagation, guided search or classic search. It takes about two minutes on two cores.`,
		Example: `  sounder reproduce inexact
  sounder reproduce inexact --only circle --seeds 21 --figures pictures
  sounder reproduce inexact --only sonar --bits 4 --noise 0.5 --effort normal`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.Var(oneOf[string]{&f.only, []string{"circle", "sonar"}}, "only", "measure just this task")
	flags.IntSliceVar(&f.Bits, "bits", []int{8, 4, 3, 2}, "the `WIDTHS` of weights and activations to try")
	flags.Float32SliceVar(&f.Noise, "noise", []float32{0.1, 0.3, 1}, "the `SIZES` of noise to try")
	flags.Lookup("noise").DefValue = "[0.1,0.3,1]"
	flags.IntVar(&f.Seeds, "seeds", 3, "train from `N` seeds")
	flags.Var(oneOf[train.Effort]{&f.effort, train.Efforts}, "effort", "how long each sonar network trains")
	flags.StringVar(&f.train, "train", "", "training scenes and maps, as `DATA` (default: simulate 5000)")
	flags.StringVar(&f.test, "test", "", "test scenes and maps, as `DATA` (default: simulate 3000)")
	f.page.register(cmd, "inexact.html")
	cmd.MarkFlagsRequiredTogether("train", "test")
	return cmd
}

func (f *inexactFlags) run(cmd *cobra.Command) error {
	const maxSeeds, maxNoise = 1000, 100
	switch {
	case f.Seeds < 1 || f.Seeds > maxSeeds:
		return badinput.Errorf("--seeds must be from 1 to %d", maxSeeds)
	case slices.Min(f.Bits) < mlp.MinBits || slices.Max(f.Bits) > mlp.MaxBits:
		return badinput.Errorf("--bits must each be from %d to %d", mlp.MinBits, mlp.MaxBits)
	case !(slices.Min(f.Noise) > 0 && slices.Max(f.Noise) <= maxNoise):
		return badinput.Errorf("--noise must each be above 0, and at most %d", maxNoise)
	}
	if err := f.page.validate(cmd); err != nil {
		return err
	}
	log := newLogger(cmd)
	tasks, err := f.tasks(cmd, log)
	if err != nil {
		return err
	}
	f.Progress = func(task string, a mlp.Arithmetic, way inexact.Way, testError float64) {
		log.Info(task, zap.Int("bits", a.WeightBits), zap.Float32("noise", a.Noise), zap.String("way", string(way)), zap.Float32("error", float32(testError)))
	}
	var result inexactResult
	for _, task := range tasks {
		outcome, err := f.Run(cmd.Context(), task)
		if err != nil {
			return err
		}
		result.Outcomes = append(result.Outcomes, outcome)
	}
	if result.written, err = f.page.write(inexact.Page(result.Outcomes)); err != nil {
		return err
	}
	return printResult(cmd, result)
}

func (f *inexactFlags) tasks(cmd *cobra.Command, log *zap.Logger) (tasks []inexact.Task, err error) {
	if f.only != "sonar" {
		tasks = append(tasks, inexact.Circle())
	}
	if f.only == "circle" {
		return tasks, nil
	}
	maps := inexact.Task{Name: "sonar", Unit: "test RMS in dB", Options: train.Options{Effort: f.effort}}
	if maps.Train, err = profiles(cmd, log, f.train, sonar.Random(1, trainScenes)); err != nil {
		return nil, err
	}
	maps.Test, err = profiles(cmd, log, f.test, sonar.Random(2, testScenes))
	return append(tasks, maps), err
}

type inexactResult struct {
	Outcomes []*inexact.Outcome `json:"tasks"`
	written
}

func (r inexactResult) writeText(w io.Writer) {
	for _, o := range r.Outcomes {
		fmt.Fprintln(w, o.Title())
		o.Table().WriteText(w)
		fmt.Fprintln(w)
	}
	fmt.Fprintln(w, inexact.Explanation)
	r.written.writeText(w)
}
