package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/rundir"
)

func init() { commands = append(commands, newResumeCommand) }

func newResumeCommand() *cobra.Command {
	var compute computeFlags
	var moved string
	var changes campaignFlags
	cmd := &cobra.Command{
		Use:   "resume RUN",
		Short: "Finish a run that was stopped, with the model that it would have made",
		Long: `Finish a run that was stopped, with the model that it would have made.
It is computed where it was before, unless --workers or --listen says otherwise. A query campaign
goes on from its journal, and can be given a larger --budget or another --oracle.`,
		Example: `  sounder resume run
  sounder resume run --workers 0 --data /scratch/train.npz
  sounder resume campaign --budget 300`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := compute.validateEach(); err != nil {
				return err
			}
			if query.IsCampaign(args[0]) {
				return withCampaign(args[0], func(run *rundir.Run, campaign *query.Campaign) error {
					return changes.resume(cmd, run, campaign, &compute)
				})
			}
			if err := changes.refuse(cmd, args[0]); err != nil {
				return err
			}
			run, err := rundir.Open(args[0])
			if err != nil {
				return err
			}
			run.Settings.Data = cmp.Or(moved, run.Settings.Data)
			if err = compute.recall(cmd, run); err == nil {
				err = resume(cmd, run, &compute)
			}
			return errors.Join(err, run.Close())
		},
	}
	cmd.Flags().StringVar(&moved, "data", "", "where the training `DATA` is now, if it has moved")
	compute.register(cmd)
	changes.register(cmd)
	compute.objective = registerObjective(cmd, "the `CMD` of a run that was begun with --objective")
	return cmd
}

func resume(cmd *cobra.Command, run *rundir.Run, compute *computeFlags) error {
	if rundir.Finished(run.Path) {
		return printResult(cmd, alreadyFinished{rundir.ModelPath(run.Path)})
	}
	if err := compute.useObjective(cmd, &run.Settings); err != nil {
		return err
	}
	t, err := openTraining(cmd, run.Settings)
	if err != nil {
		return err
	}
	defer t.close()
	err = t.prepare(run.Settings.Options)
	if t.digest != "" && t.digest != run.Settings.Digest {
		return badinput.Errorf("%s has changed since the run began: put it back, or give a copy of the original with --data", t.path)
	} else if err != nil {
		return err
	}
	return t.finish(cmd, run, compute)
}

// resumeSame goes on with a run only if it has these very settings and data.
func resumeSame(cmd *cobra.Command, path string, settings rundir.Settings, t *training, compute *computeFlags) error {
	run, err := rundir.Open(path)
	if err != nil {
		return err
	}
	switch {
	case !run.Matches(settings):
		err = badinput.Errorf("--out %s holds a run with other settings or data, and a run is never overwritten: choose another name", path)
	case rundir.Finished(path):
		err = printResult(cmd, alreadyFinished{rundir.ModelPath(path)})
	default:
		err = t.finish(cmd, run, compute)
	}
	return errors.Join(err, run.Close())
}

type alreadyFinished struct {
	Model string `json:"model"`
}

func (a alreadyFinished) writeText(w io.Writer) {
	fmt.Fprintf(w, "The run has finished. Its model is %s\n", a.Model)
}
