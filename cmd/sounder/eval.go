package main

import (
	"io"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/score"
)

func init() { commands = append(commands, newEvalCommand) }

func newEvalCommand() *cobra.Command {
	var data dataFlags
	cmd := &cobra.Command{
		Use:   "eval RUN DATA",
		Short: "Score a model on data that holds the targets",
		Long: `Score a model on DATA, over the active targets and in their own units: the RMS miss for numbers, and
accuracy and a confusion table for classes. Beside each score stand those of the training data's mean
and of a linear model fitted to it, so that you can see whether the network has earned its place.`,
		Example: `  sounder eval run test.csv
  sounder eval run/model.json test.npz --json`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := rundir.LoadModel(args[0])
			if err != nil {
				return err
			}
			file, err := dataset.Open(args[1], data.optionsFor(m.Schema))
			if err != nil {
				return err
			}
			defer file.Close()
			printWarnings(cmd, args[1], file.Warnings())
			scores, err := score.Of(m, file)
			if err != nil {
				return err
			} else if scores.Rows == 0 {
				return badinput.Errorf("%s has no target that the model predicts", args[1])
			}
			return printResult(cmd, evaluation{scores})
		},
	}
	data.registerReading(cmd)
	return cmd
}

type evaluation struct{ *score.Scores }

func (e evaluation) writeText(w io.Writer) { writeScores(w, "Score", e.Scores) }
