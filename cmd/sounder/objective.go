package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/objective"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/train"
	"example.com/sounder/worker"
)

func init() {
	workerServices = append(workerServices, func(cmd *cobra.Command) func(*worker.Config) error {
		program := registerObjective(cmd, "try the run's candidates on one process of `CMD`")
		return func(c *worker.Config) error {
			if program.Command != "" {
				c.Handlers[objective.Handler] = call.Handler{Slots: 1, Serve: program.Serve}
				cobra.OnFinalize(program.Close)
			}
			return validateObjective(cmd, program)
		}
	})
}

func registerObjective(cmd *cobra.Command, usage string) *objective.Program {
	program := new(objective.Program)
	cmd.Flags().StringVar(&program.Command, "objective", "", usage)
	cmd.Flags().DurationVar(&program.Timeout, "objective-timeout", 0, "give up on a candidate after this long (default: 10 times the slowest answer)")
	return program
}

func validateObjective(cmd *cobra.Command, program *objective.Program) error {
	switch {
	case program.Command == "" && (cmd.Flags().Changed("objective") || program.Timeout != 0):
		return badinput.Errorf("--objective needs a command, such as 'python3 device.py'")
	case program.Timeout < 0:
		return badinput.Errorf("--objective-timeout cannot be negative")
	}
	return nil
}

// useObjective checks --objective against a run's settings, and passes it on to the workers that this process starts.
// A run does not store its command, so that opening one never runs anything.
func (c *computeFlags) useObjective(cmd *cobra.Command, settings *rundir.Settings) error {
	program := c.objective
	if err := validateObjective(cmd, program); err != nil {
		return err
	}
	switch {
	case !settings.Objective && program.Command != "":
		return badinput.Errorf("--objective: this run was begun without one")
	case !settings.Objective:
		return nil
	case program.Command != "":
		c.workerArgs = append(c.workerArgs, "--objective", program.Command, "--objective-timeout", program.Timeout.String())
	case c.Listen == "" || c.Workers > 0:
		return badinput.Errorf("this run tunes through a program: give it again with --objective")
	}
	return objective.Check(settings.Options)
}

// tune is Trainer.Solve through the black box.
func (t *training) tune(cmd *cobra.Command, trainer *train.Trainer, program *objective.Program) (*train.Result, error) {
	defer program.Close()
	log := newLogger(cmd)
	tuner := objective.Tuner{Trainer: trainer, Caller: callerOf(trainer), Failed: func(err error) { log.Warn("a candidate was lost", zap.Error(err)) }}
	if tuner.Caller == nil {
		tuner.Caller = program
	} else if tuner.Caller.Slots(objective.Handler) == 0 {
		log.Info("waiting for a worker that was started with --objective")
	}
	if members := len(t.problem.Options.From.Nets); members > 1 {
		log.Warn("the model averages several networks, and only the first is tuned and kept", zap.Int("networks", members))
	}
	result, err := tuner.Tune(cmd.Context(), t.problem)
	if err != nil {
		return nil, err
	}
	t.tally = &result.Tally
	return &result.Result, nil
}

// tuned has no scores, since the weights now suit the black box and not this machine's arithmetic.
type tuned struct {
	Model   string  `json:"model"`
	Network string  `json:"network"`
	Rounds  int     `json:"rounds"`
	Seconds float64 `json:"seconds"`
	Stalled bool    `json:"stalled"`
	*objective.Tally
}

func (t tuned) writeText(w io.Writer) {
	fmt.Fprintf(w, "Tuned %s in %d rounds and %.2f s, and saved %s\n", t.Network, t.Rounds, t.Seconds, t.Model)
	fmt.Fprintf(w, "The objective's energy went from %.4g to %.4g in %d evaluations, of which %d failed.\n", t.Before, t.After, t.Evaluations, t.Failures)
	if t.Stalled {
		fmt.Fprintln(w, "No candidate was better than the model, so its weights are unchanged.")
	}
}
