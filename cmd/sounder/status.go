package main

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"example.com/sounder/pkg/rundir"
)

func init() { commands = append(commands, newStatusCommand) }

func newStatusCommand() *cobra.Command {
	var watch bool
	cmd := &cobra.Command{
		Use:   "status RUN",
		Short: "Show a run's round, energy and time left, and what each worker is doing",
		Example: `  sounder status run
  sounder status run --watch`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if watch {
				return watchStatus(cmd, args[0])
			}
			status, err := readRunStatus(args[0])
			if err != nil {
				return err
			}
			return printResult(cmd, status)
		},
	}
	cmd.Flags().BoolVar(&watch, "watch", false, "show it again every second, until the run ends")
	return cmd
}

// watchStatus waits for a run that is not there yet, since its job may be in a queue.
func watchStatus(cmd *cobra.Command, run string) error {
	redraw := !wantsJSON(cmd) && term.IsTerminal(int(os.Stdout.Fd()))
	for first := true; ; first = false {
		status, err := readRunStatus(run)
		switch {
		case errors.Is(err, fs.ErrNotExist) && rundir.CheckFree(run) == nil:
			if first {
				newLogger(cmd).Info("waiting for " + run + " to appear")
			}
		case err != nil:
			return err
		default:
			if redraw {
				fmt.Fprint(cmd.OutOrStdout(), "\x1b[H\x1b[2J")
			}
			if err := printResult(cmd, status); err != nil || status.State != rundir.Running {
				return err
			}
		}
		select {
		case <-time.After(time.Second):
		case <-cmd.Context().Done():
			return nil
		}
	}
}

type runStatus struct {
	Run   string       `json:"run"`
	State rundir.State `json:"state"`
	rundir.Status
}

func readRunStatus(run string) (runStatus, error) {
	if _, err := rundir.ReadSettings(run); err != nil {
		return runStatus{}, err
	}
	state := rundir.StateOf(run)
	status, err := rundir.ReadStatus(run)
	if state != rundir.Running && status.Cluster != nil {
		status.Cluster.Depart()
	}
	return runStatus{run, state, status}, err
}

func (s runStatus) writeText(w io.Writer) {
	switch age := time.Since(s.Updated); {
	case s.State == rundir.Stopped:
		fmt.Fprintf(w, "%s is stopped: go on with 'sounder resume %s'\n", s.Run, s.Run)
	case s.State == rundir.Running && s.Cluster != nil && s.Cluster.Waiting:
		fmt.Fprintf(w, "%s is waiting for workers: start one with 'sounder worker --join %s'\n", s.Run, s.Run)
	case s.State == rundir.Running && !s.Updated.IsZero() && age > 10*time.Second:
		fmt.Fprintf(w, "%s is running, but has said nothing for %v\n", s.Run, age.Round(time.Second))
	default:
		fmt.Fprintf(w, "%s is %s\n", s.Run, s.State)
	}
	if s.Fit != "" {
		fmt.Fprintf(w, "fit %s: round %d (%.0f%%), energy %.4g, best %.4g, %s trained", s.Fit, s.Round, 100*s.Done, s.Energy, s.BestEnergy, clock(s.Seconds))
		if s.Done > 0 && s.Done < 1 {
			fmt.Fprintf(w, ", %s left", clock(s.SecondsLeft))
		}
		fmt.Fprintln(w)
	}
	if s.Cluster == nil || len(s.Cluster.Workers) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "\nworker\tstate\tthreads\tlanes\trows/s\trows\tbusy\tdata")
	for _, worker := range s.Cluster.Workers {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%.0f\t%d\t%s\t%.0f MiB\n", worker.Name, worker.State, worker.Threads, worker.Lanes,
			worker.RowsPerSecond, worker.Rows, clock(worker.BusySeconds), float64(worker.CachedBytes)/(1<<20))
	}
	table.Flush()
}

// clock shows seconds as a duration, with tenths only while they matter.
func clock(seconds float64) string {
	d := time.Duration(seconds * float64(time.Second))
	if d < time.Minute {
		return d.Round(100 * time.Millisecond).String()
	}
	return d.Round(time.Second).String()
}
