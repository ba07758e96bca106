package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/dontcare"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/sonar"
)

func init() { experiments = append(experiments, newDontCareCommand) }

// The paper's numbers of training and test profiles.
const trainScenes, testScenes = 5000, 3000

func newDontCareCommand() *cobra.Command {
	var (
		e           = dontcare.Experiment{Grid: sonar.Grid(), Activation: mlp.SiLU}
		train, test string
		page        pageFlags
	)
	cmd := &cobra.Command{
		Use:   "dont-care",
		Short: "Compare ways to train on sonar maps that end at the sea floor",
		Long: `Repeat the experiment of Jung et al., "Neural Network Training for Varying Output Node Dimension":
fill, smear, modular experts, don't care, and don't care with step size modification (SSM), each trained
by backpropagation with its own tuned step. It takes about a minute and a half on two cores.`,
		Example: `  sounder reproduce dont-care
  sounder reproduce dont-care --per-pattern --train train.npz --test test.npz --figures pictures`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			const maxSeeds = 1000
			if e.Seeds < 1 || e.Seeds > maxSeeds || e.Rounds < dontcare.MinRounds {
				return badinput.Errorf("--seeds must be from 1 to %d, and --rounds at least %d", maxSeeds, dontcare.MinRounds)
			}
			if err := page.validate(cmd); err != nil {
				return err
			}
			log := newLogger(cmd)
			if e.Train, err = profiles(cmd, log, train, sonar.Random(1, trainScenes)); err != nil {
				return err
			}
			if e.Test, err = profiles(cmd, log, test, sonar.Random(2, testScenes)); err != nil {
				return err
			}
			e.Progress = func(treatment, stage string, step float32, rms float64) {
				log.Info(stage, zap.String("treatment", treatment), zap.Float32("step", step), zap.Float32("rms", float32(rms)))
			}
			outcomes, err := e.Run(cmd.Context())
			if err != nil {
				return err
			}
			files, err := page.write(e.Page(outcomes))
			if err != nil {
				return err
			}
			return printResult(cmd, dontCareResult{outcomes, dontcare.Judge(outcomes), files})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&train, "train", "", "training scenes and maps, as `DATA` (default: simulate 5000)")
	flags.StringVar(&test, "test", "", "test scenes and maps, as `DATA` (default: simulate 3000)")
	flags.IntVar(&e.Seeds, "seeds", 5, "train each treatment from `N` seeds")
	flags.IntVar(&e.Rounds, "rounds", 1200, "train each network for `N` rounds of 256 patterns")
	flags.BoolVar(&e.PerPattern, "per-pattern", false, "step after every pattern, which takes about ten times as long")
	flags.IntSliceVar(&e.Hidden, "hidden", []int{40, 50, 50}, "`UNITS` in each hidden layer")
	flags.Var(oneOf[mlp.Activation]{&e.Activation, mlp.Activations}, "activation", "the hidden units' function")
	page.register(cmd, "dont-care.html")
	cmd.MarkFlagsRequiredTogether("train", "test")
	return cmd
}

// profiles reads scenes and their maps from path, or simulates some if it is empty.
func profiles(cmd *cobra.Command, log *zap.Logger, path string, scenes sonar.Scenes) (*dataset.Set, error) {
	if path == "" {
		log.Info("simulating", zap.Int("scenes", scenes.Count))
		return sonar.Job{Scenes: scenes}.Set(cmd.Context())
	}
	file, err := dataset.Open(path, dataset.Options{Schema: sonar.Schema()})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	const fewest = 20
	if file.Len() < fewest {
		return nil, badinput.Errorf("%s has %d rows, and the experiment needs at least %d", path, file.Len(), fewest)
	}
	return dataset.Load(sonar.FloorRule().Apply(file))
}

type dontCareResult struct {
	Treatments []dontcare.Outcome `json:"treatments"`
	dontcare.Findings
	written
}

func (r dontCareResult) writeText(w io.Writer) {
	dontcare.Table(r.Treatments).WriteText(w)
	fmt.Fprintf(w, "\n%s\n", strings.Join(r.Verdicts, "\n"))
	r.written.writeText(w)
}
