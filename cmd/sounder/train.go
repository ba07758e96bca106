package main

import (
	"errors"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/rundir"
)

func init() { commands = append(commands, newTrainCommand) }

func newTrainCommand() *cobra.Command {
	var (
		out, test  string
		rule, from string
		data       dataFlags
		method     methodFlags
		compute    computeFlags
		again      bool
	)
	cmd := &cobra.Command{
		Use:   "train DATA --out RUN",
		Short: "Train a network on a table or a NumPy archive",
		Example: `  sounder train train.npz --test test.npz --out run
  sounder train wing.csv --target lift,drag --jitter 'angle=0.5' --out run
  sounder train wing.csv --folds 5 --group airfoil --out run
  sounder train more.csv --from run --out run2`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := compute.validate(); err != nil {
				return err
			}
			taken := rundir.CheckFree(out)
			if taken != nil && !again {
				return taken
			}
			settings := rundir.Settings{Data: args[0], Test: test, Reading: data.options()}
			if err := method.goOnFrom(from, &settings.Reading); err != nil {
				return err
			}
			t, err := openTraining(cmd, settings)
			if err != nil {
				return err
			}
			defer t.close()
			if settings.Options, err = method.options(cmd, t.data.Schema().Inputs); err != nil {
				return err
			}
			if settings.Options.Active, err = activeRule(rule, t.data.Schema()); err != nil {
				return err
			}
			settings.Objective = cmd.Flags().Changed("objective")
			if settings.Objective && test != "" {
				return badinput.Errorf("--test scores this machine's arithmetic, and --objective tunes for another's: leave out --test")
			}
			if err := compute.useObjective(cmd, &settings); err != nil {
				return err
			}
			if err := t.prepare(settings.Options); err != nil {
				return err
			}
			settings.Data, settings.Test = absolute(settings.Data), absolute(settings.Test)
			if settings.Digest = t.digest; taken != nil {
				return resumeSame(cmd, out, settings, t, &compute)
			}
			run, err := rundir.Create(out, settings)
			if err != nil {
				return err
			}
			return errors.Join(t.finish(cmd, run, &compute), run.Close())
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the new `RUN` directory, for the settings, history, checkpoints and model")
	cmd.Flags().StringVar(&test, "test", "", "`DATA` to score the model on, which training never sees")
	cmd.Flags().StringVar(&rule, "active", "", "the `RULE` for which targets exist, which predict applies too: sonar, count=COL or mask=COLS")
	cmd.Flags().StringVar(&from, "from", "", "go on training the model of a `RUN`, which is left as it is")
	cmd.Flags().BoolVar(&again, "resume", false, "if this same command has already begun RUN, go on with it (for jobs that get restarted)")
	data.register(cmd)
	method.registerHolding(cmd, &data)
	method.register(cmd)
	compute.register(cmd)
	compute.objective = registerObjective(cmd, "tune the model of --from through `CMD`, a device or program that runs each candidate")
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

// absolute lets a run be resumed from another directory.
func absolute(path string) string {
	if full, err := filepath.Abs(path); err == nil && path != "" && path != "-" {
		return full
	}
	return path
}
