package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/sounder/coordinator"
	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/sonar"
	"example.com/sounder/pkg/table"
	"example.com/sounder/worker"
)

func init() {
	commands = append(commands, newSimulate)
	workerServices = append(workerServices, func(*cobra.Command) func(*worker.Config) error {
		return func(c *worker.Config) error {
			c.Handlers[sonar.HandlerName] = call.Handler{Slots: c.Threads, Serve: sonar.Serve}
			return nil
		}
	})
}

// maxScenes would fill 6 TB.
const maxScenes = 1 << 30

type simulateFlags struct {
	out, scenes string
	rows        int
	seed        uint64
	oracle      bool
	cells       columnList
	data        dataFlags
	compute     computeFlags
}

func newSimulate() *cobra.Command {
	var f simulateFlags
	cmd := &cobra.Command{
		Use:   "simulate --out FILE (--rows N | --scenes DATA)",
		Short: "Compute sonar transmission-loss maps by ray tracing",
		Long: `Compute the transmission loss in dB at 75 ranges and 20 depths, for scenes that are drawn at random
or read from a file. A scene has 28 inputs:

  ` + strings.Join(sonar.InputNames()[:7], " ") + `
  ` + strings.Join(sonar.InputNames()[7:sonar.SoundSpeed], " ") + `
  speed_0 speed_10 ... speed_500

With --listen, workers join through the directory FILE.join, which is removed afterwards.

With --oracle, read CSV on standard input and answer with CSV on standard output.
Inputs that the header does not name are then those of a typical scene.`,
		Example: `  sounder simulate --rows 5000 --out train.npz
  sounder simulate --rows 1000000 --listen :0 --out big.npz    (and: sounder worker --join big.npz.join)
  sounder simulate --scenes mine.csv --out maps.csv
  printf 'source_depth,wind_speed\n30,12\n' | sounder simulate --oracle --cells 'loss_8000_*'`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := f.compute.validate(); err != nil {
				return err
			}
			if f.oracle {
				return f.answer(cmd)
			}
			return f.write(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.out, "out", "", "the `FILE` to write: .npz (arrays x and y) or .csv")
	flags.IntVar(&f.rows, "rows", 0, "draw `N` random scenes")
	flags.Uint64Var(&f.seed, "seed", 1, "which random scenes to draw; use another for a test set")
	flags.StringVar(&f.scenes, "scenes", "", "read scenes from `DATA`: an archive's x, or a table")
	flags.BoolVar(&f.oracle, "oracle", false, "act as an oracle for 'sounder query'")
	flags.Var(&f.cells, "cells", "the cells that CSV output holds, named loss_RANGE_DEPTH in metres (default: all)")
	f.data.registerReading(cmd)
	f.compute.registerPlacement(cmd)
	cmd.MarkFlagsOneRequired("out", "oracle")
	cmd.MarkFlagsOneRequired("rows", "scenes", "oracle")
	for _, flag := range []string{"out", "workers", "listen"} {
		cmd.MarkFlagsMutuallyExclusive(flag, "oracle")
	}
	cmd.MarkFlagsMutuallyExclusive("rows", "scenes", "oracle")
	cmd.MarkFlagsMutuallyExclusive("seed", "scenes", "oracle")
	return cmd
}

func (f *simulateFlags) chosenCells() ([]int, error) {
	cells, err := table.Select(dataset.Names(sonar.Schema().Targets), cmp.Or(string(f.cells), "*"))
	if err != nil {
		return nil, fmt.Errorf("--cells: %w", err)
	}
	return cells, nil
}

func (f *simulateFlags) answer(cmd *cobra.Command) error {
	cells, err := f.chosenCells()
	if err != nil {
		return err
	}
	options := f.data.options().Table
	options.Header, options.KeepEmptyRows = table.HeaderYes, true
	questions, err := table.Open(table.Stdin, options)
	if err != nil {
		return err
	}
	defer questions.Close()
	scenes, err := sonar.ReadQuestions(questions)
	if err != nil {
		return err
	}
	return sonar.Job{Scenes: scenes, Threads: f.compute.Threads}.WriteCSV(cmd.Context(), cmd.OutOrStdout(), sonar.Columns{Cells: cells})
}

func (f *simulateFlags) write(cmd *cobra.Command) error {
	started := time.Now()
	format := strings.ToLower(filepath.Ext(f.out))
	switch {
	case format != ".npz" && format != ".csv":
		return badinput.Errorf("--out %s: the name must end in .npz or .csv", f.out)
	case format == ".npz" && f.cells != "":
		return badinput.Errorf("--cells needs CSV output: an archive holds whole maps")
	}
	cells, err := f.chosenCells()
	if err != nil {
		return err
	}
	scenes, err := f.chosenScenes(cmd)
	if err != nil {
		return err
	}
	err = atomicfile.Write(f.out, 0o644, func(file *os.File) error {
		return f.run(cmd, scenes, func(job sonar.Job) error {
			if format == ".csv" {
				return job.WriteCSV(cmd.Context(), file, sonar.Columns{Scene: true, Cells: cells})
			}
			return job.WriteArchive(cmd.Context(), file)
		})
	})
	if err != nil {
		return err
	}
	return printResult(cmd, simulated{f.out, scenes.Count, time.Since(started).Seconds()})
}

// run gives use a job that shows its progress, on this machine's cores or on workers.
func (f *simulateFlags) run(cmd *cobra.Command, scenes sonar.Scenes, use func(sonar.Job) error) error {
	progress := newProgress(cmd, newLogger(cmd))
	defer progress.clear()
	job := sonar.Job{Scenes: scenes, Threads: f.compute.Threads, Progress: func(done int) { progress.count("simulating", done, scenes.Count) }}
	if !f.compute.Clustered() {
		return use(job)
	}
	dir := f.out + ".join"
	if err := os.Mkdir(dir, 0o755); err != nil {
		return badinput.Errorf("workers join through a new directory: %w; remove it if no other simulate is writing %s", err, f.out)
	}
	defer os.RemoveAll(dir)
	return f.compute.host(cmd, dir, func(host *coordinator.Host) error {
		job.Workers = host
		return use(job)
	})
}

func (f *simulateFlags) chosenScenes(cmd *cobra.Command) (sonar.Scenes, error) {
	if !cmd.Flags().Changed("scenes") {
		if f.rows < 1 || f.rows > maxScenes {
			return sonar.Scenes{}, badinput.Errorf("--rows must be from 1 to %d", maxScenes)
		}
		return sonar.Random(f.seed, f.rows), nil
	}
	if err := atomicfile.SpareInputs(f.out, f.scenes); err != nil {
		return sonar.Scenes{}, err
	}
	options := f.data.optionsFor(sonar.Schema())
	options.InputsOnly = true
	file, err := dataset.Open(f.scenes, options)
	if err != nil {
		return sonar.Scenes{}, err
	}
	defer file.Close()
	scenes, err := sonar.ScenesOf(file)
	if err != nil {
		return scenes, fmt.Errorf("%s, %w", f.scenes, err)
	}
	printWarnings(cmd, f.scenes, file.Warnings())
	return scenes, nil
}

type simulated struct {
	Out     string  `json:"out"`
	Rows    int     `json:"rows"`
	Seconds float64 `json:"seconds"`
}

func (s simulated) writeText(w io.Writer) {
	fmt.Fprintf(w, "Wrote %d scenes and their maps to %s in %.1f s.\n", s.Rows, s.Out, s.Seconds)
}
