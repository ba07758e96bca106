package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/rundir"
)

func init() { commands = append(commands, newResumeCommand) }

func newResumeCommand() *cobra.Command {
	var compute computeFlags
	cmd := &cobra.Command{
		Use:     "resume RUN",
		Short:   "Finish a run that was stopped, with the model that it would have made",
		Example: "  sounder resume run",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := compute.validate(); err != nil {
				return err
			}
			run, err := rundir.Open(args[0])
			if err != nil {
				return err
			}
			if err = compute.recall(cmd, run); err == nil {
				err = resume(cmd, run, &compute)
			}
			return errors.Join(err, run.Close())
		},
	}
	compute.register(cmd)
	return cmd
}

func resume(cmd *cobra.Command, run *rundir.Run, compute *computeFlags) error {
	if rundir.Finished(run.Path) {
		return printResult(cmd, alreadyFinished{rundir.ModelPath(run.Path)})
	}
	t, err := openTraining(cmd, run.Settings)
	if err != nil {
		return err
	}
	defer t.close()
	if err := t.prepare(run.Settings.Options); err != nil {
		return err
	}
	return t.finish(cmd, run, compute)
}

type alreadyFinished struct {
	Model string `json:"model"`
}

func (a alreadyFinished) writeText(w io.Writer) {
	fmt.Fprintf(w, "The run has finished. Its model is %s\n", a.Model)
}
