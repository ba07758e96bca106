package main

import (
	"errors"
	"net"
	"slices"

	"github.com/spf13/cobra"

	"example.com/sounder/coordinator"
	"example.com/sounder/internal/watch"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/objective"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

const (
	maxThreads      = 1024
	maxLocalWorkers = 1024
)

// computeFlags say where training runs, and how it is watched. None of them changes the model.
type computeFlags struct {
	rundir.Placement
	metrics, health string
	// workerArgs are passed on to the workers that --workers starts.
	workerArgs []string
	objective  *objective.Program
}

func (c *computeFlags) register(cmd *cobra.Command) {
	c.registerPlacement(cmd)
	cmd.Flags().StringVar(&c.metrics, "metrics", "", "serve Prometheus metrics at `ADDR`, on loopback unless it names a host")
	cmd.Flags().StringVar(&c.health, "health", "", "serve gRPC health without TLS at `ADDR`, on loopback unless it names a host")
}

func (c *computeFlags) registerPlacement(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.IntVar(&c.Threads, "threads", 0, "use `N` threads, in each worker if there are --workers (default: all cores between them)")
	flags.IntVar(&c.Workers, "workers", 0, "start `N` worker processes, and drive them over gRPC")
	flags.StringVar(&c.Listen, "listen", "", "leave the computing to workers that join at `ADDR`, such as :0 or :7070")
	flags.IntVar(&c.MinWorkers, "min-workers", 0, "wait for `N` workers before starting")
}

func (c *computeFlags) validate() error {
	if c.MinWorkers > 0 && !c.Clustered() {
		return badinput.Errorf("--min-workers needs --listen, so that workers can join")
	}
	return c.validateEach()
}

// validateEach leaves out what depends on the flags that a resumed run may yet supply.
func (c *computeFlags) validateEach() error {
	_, _, malformed := net.SplitHostPort(c.Listen)
	switch {
	case c.Listen != "" && malformed != nil:
		return badinput.Errorf("--listen %s: give HOST:PORT, :PORT, or :0 for any free port", c.Listen)
	case c.Workers < 0 || c.Workers > maxLocalWorkers:
		return badinput.Errorf("--workers must be from 0 to %d", maxLocalWorkers)
	case c.MinWorkers < 0:
		return badinput.Errorf("--min-workers cannot be negative")
	}
	return validateThreads(c.Threads)
}

func validateThreads(threads int) error {
	if threads < 0 || threads > maxThreads {
		return badinput.Errorf("--threads must be from 1 to %d", maxThreads)
	}
	return nil
}

// recall computes a resumed run where it was computed before, as far as the flags do not say otherwise.
func (c *computeFlags) recall(cmd *cobra.Command, run *rundir.Run) error {
	if slices.ContainsFunc([]string{"workers", "listen"}, cmd.Flags().Changed) {
		return c.validate()
	}
	earlier, err := run.Placement()
	if cmd.Flags().Changed("threads") {
		earlier.Threads = c.Threads
	}
	// Unless the flag asks for more, the workers that have outlived the coordinator are enough.
	earlier.MinWorkers = c.MinWorkers
	c.Placement = earlier
	return errors.Join(err, c.validate())
}

// with calls use with a trainer that shows its progress, and keeps its history, status and checkpoints in run.
// If use succeeds the run is taken to be over, and its workers are dismissed.
func (c *computeFlags) with(cmd *cobra.Command, run *rundir.Run, use func(*train.Trainer) error) error {
	return c.host(cmd, run.Path, func(host *coordinator.Host) error {
		log := newLogger(cmd)
		trainer := &train.Trainer{Threads: work.NewThreads(c.Threads), Checkpoints: run, SpoolDir: run.Path}
		defer trainer.Threads.Close()
		var cluster func() *rundir.Cluster
		if host != nil {
			trainer.Evaluator, cluster = host, host.Status
		}
		watcher := watch.Start(run, cluster, log)
		defer watcher.Close()
		stopMetrics, err := watch.ServeMetrics(c.metrics, watcher.Status, log)
		if err != nil {
			return err
		}
		defer stopMetrics()
		stopHealth, err := watch.ServeHealth(c.health, log)
		if err != nil {
			return err
		}
		defer stopHealth()
		if err := run.SavePlacement(c.Placement); err != nil {
			return err
		}
		progress := newProgress(cmd, log)
		defer progress.clear()
		trainer.Progress = func(p train.Progress) {
			run.Record(p)
			watcher.Record(p)
			progress.show(p)
		}
		return use(trainer)
	})
}

// host calls use with a coordinator that workers find through dir, or with nil if the flags ask for none.
func (c *computeFlags) host(cmd *cobra.Command, dir string, use func(*coordinator.Host) error) error {
	if !c.Clustered() {
		return use(nil)
	}
	token, err := environmentToken()
	if err != nil {
		return err
	}
	hosting := coordinator.Hosting{Dir: dir, Placement: c.Placement, Token: token, WorkerArgs: c.workerArgs, Log: newLogger(cmd)}
	if wantsJSON(cmd) {
		hosting.WorkerArgs = append([]string{"--json"}, c.workerArgs...)
	}
	host, err := hosting.Start(cmd.Context())
	if err != nil {
		return err
	}
	defer host.Close()
	if err := use(host); err != nil {
		return err
	}
	host.Dismiss()
	return nil
}

// callerOf returns the way to a trainer's workers, or nil if it uses threads.
func callerOf(trainer *train.Trainer) call.Caller {
	caller, _ := trainer.Evaluator.(call.Caller)
	return caller
}
