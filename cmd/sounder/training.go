package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/objective"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/score"
	"example.com/sounder/pkg/table"
	"example.com/sounder/pkg/train"
)

// training is the way from files to a saved model that train and resume share.
type training struct {
	path       string
	data, test *dataset.File
	problem    *train.Problem
	digest     string
	// tally is set once a black box has tuned the model.
	tally *objective.Tally
}

// openTraining opens the test data too, so that a fault in it costs no training.
func openTraining(cmd *cobra.Command, settings rundir.Settings) (*training, error) {
	t := &training{path: settings.Data}
	var err error
	if settings.Test == "" {
		t.data, err = dataset.Open(settings.Data, settings.Reading)
	} else {
		t.data, t.test, err = dataset.OpenPair(settings.Data, settings.Test, settings.Reading)
	}
	if err != nil {
		return nil, err
	}
	printWarnings(cmd, settings.Data, t.data.Warnings())
	if t.test != nil {
		printWarnings(cmd, settings.Test, t.test.Warnings())
	}
	return t, nil
}

func (t *training) close() {
	t.data.Close()
	if t.test != nil {
		t.test.Close()
	}
}

func (t *training) prepare(options train.Options) (err error) {
	if t.digest, err = rundir.Digest(t.data); err == nil {
		t.problem, err = train.Prepare(t.data, options)
	}
	return err
}

func (t *training) finish(cmd *cobra.Command, run *rundir.Run, compute *computeFlags) error {
	var result *train.Result
	err := compute.with(cmd, run, func(trainer *train.Trainer) (err error) {
		if run.Settings.Objective {
			result, err = t.tune(cmd, trainer, compute.objective)
		} else {
			result, err = trainer.Solve(cmd.Context(), t.problem)
		}
		if err != nil {
			return err
		}
		return run.Finish(result.Model)
	})
	switch {
	case errors.Is(err, rundir.ErrNotSaved) || err != nil && result != nil:
		return fmt.Errorf("%w\nNothing that was saved is lost: once that is mended, go on with 'sounder resume %s'", err, run.Path)
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("stopped and saved: go on with 'sounder resume %s'", run.Path)
	case err != nil:
		return err
	case t.tally != nil:
		return printResult(cmd, tuned{rundir.ModelPath(run.Path), layerSizes(&result.Model.Nets[0].Shape), result.Rounds, result.Elapsed.Seconds(), result.Stalled, t.tally})
	}
	printWarnings(cmd, t.path, result.Warnings)
	if result.Stalled {
		printWarnings(cmd, t.path, []string{"training is not improving: the inputs may say little about the targets, " +
			"or it needs more --rounds or another --method"})
	}
	summary := trained{Model: rundir.ModelPath(run.Path), Network: layerSizes(&result.Model.Nets[0].Shape), Networks: len(result.Model.Nets),
		Rounds: result.Rounds, Seconds: result.Elapsed.Seconds(), Stalled: result.Stalled,
		Restraints: result.Model.Restraints, HeldRows: result.HeldRows, Folds: result.Folds}
	if summary.Train, err = score.Of(result.Model, t.data); err == nil && t.test != nil {
		summary.Test, err = score.Of(result.Model, t.test)
	}
	if err != nil {
		return err
	}
	return printResult(cmd, summary)
}

type trained struct {
	Model      string        `json:"model"`
	Network    string        `json:"network"`
	Networks   int           `json:"networks"`
	Rounds     int           `json:"rounds"`
	Seconds    float64       `json:"seconds"`
	Stalled    bool          `json:"stalled"`
	Restraints []string      `json:"restraints,omitempty"`
	HeldRows   int           `json:"held_rows,omitempty"`
	Folds      *score.Scores `json:"folds,omitempty"`
	Train      *score.Scores `json:"train"`
	Test       *score.Scores `json:"test,omitempty"`
}

func (t trained) writeText(w io.Writer) {
	fmt.Fprintf(w, "Trained %s in %d rounds and %.2f s, and saved %s\n", t.Network, t.Rounds, t.Seconds, t.Model)
	if t.HeldRows > 0 {
		fmt.Fprintf(w, "Trials on %s chose %s (%s), then fitted to all rows\n",
			table.Count(t.HeldRows, "held-out row"), table.Count(t.Networks, "network"), strings.Join(t.Restraints, ", "))
	}
	switch {
	case t.Test != nil:
		writeHeadline(w, "Training rows", t.Train)
		if t.Folds != nil {
			writeHeadline(w, "Cross-validation", t.Folds)
		}
		writeScores(w, "Test rows", t.Test)
	case t.Folds != nil:
		writeHeadline(w, "Training rows", t.Train)
		writeScores(w, "Cross-validation", t.Folds)
	default:
		writeScores(w, "Training rows", t.Train)
		fmt.Fprintln(w, "\nThe model has seen these rows. For a fair score, add --folds 5 or --test.")
	}
}

func layerSizes(shape *mlp.Shape) string {
	sizes := []string{strconv.Itoa(shape.Inputs)}
	for l := range shape.Layers() {
		_, units := shape.Fan(l)
		sizes = append(sizes, strconv.Itoa(units))
	}
	return strings.Join(sizes, "-")
}
