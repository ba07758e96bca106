package main

import (
	"github.com/spf13/cobra"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

const maxThreads = 1024

// computeFlags say where training runs. None of them changes the model.
type computeFlags struct{ threads int }

func (c *computeFlags) register(cmd *cobra.Command) {
	cmd.Flags().IntVar(&c.threads, "threads", 0, "use `N` threads (default: all cores)")
}

func (c *computeFlags) validate() error {
	if c.threads < 0 || c.threads > maxThreads {
		return badinput.Errorf("--threads must be from 1 to %d", maxThreads)
	}
	return nil
}

// with calls use with a trainer that shows its progress, and keeps its history and checkpoints in run.
func (c *computeFlags) with(cmd *cobra.Command, run *rundir.Run, use func(*train.Trainer) error) error {
	threads := work.NewThreads(c.threads)
	defer threads.Close()
	progress := newProgress(cmd, newLogger(cmd))
	defer progress.clear()
	return use(&train.Trainer{Threads: threads, Checkpoints: run, SpoolDir: run.Path, Progress: func(p train.Progress) {
		run.Record(p)
		progress.show(p)
	}})
}
