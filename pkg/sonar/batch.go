package sonar

import (
	"cmp"
	"context"
	"io"

	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/pipeline"
	"example.com/sounder/pkg/npy"
	"example.com/sounder/pkg/table"
	"example.com/sounder/pkg/work"
)

// Job is the simulation of many scenes, in bounded memory.
type Job struct {
	Scenes Scenes
	// Workers, if set, do the simulating. Otherwise Threads do, or all cores.
	Workers call.Caller
	Threads int
	// Progress, if set, is told how many scenes are done.
	Progress func(done int)
}

// batchScenes is small enough that the cores finish together.
const batchScenes = 16

func (j Job) inputs(first, count int) dataset.Matrix {
	x := dataset.NewMatrix(min(count, j.Scenes.Count-first), Inputs)
	for i := range x.Rows {
		*(*Scene)(x.Row(i)) = j.Scenes.At(first + i)
	}
	return x
}

func simulateBatch(x dataset.Matrix) (dataset.Matrix, error) {
	y := dataset.NewMatrix(x.Rows, Cells)
	for i := range x.Rows {
		if err := Simulate((*Scene)(x.Row(i)), y.Row(i)); err != nil {
			return y, err
		}
	}
	return y, nil
}

// Run simulates, and passes the scenes and their maps to visit in order.
func (j Job) Run(ctx context.Context, visit func(x, y dataset.Matrix) error) error {
	type batch struct{ x, y dataset.Matrix }
	cut := func(emit func(*batch) error) error {
		for first := 0; first < j.Scenes.Count; first += batchScenes {
			if err := emit(&batch{x: j.inputs(first, batchScenes)}); err != nil {
				return err
			}
		}
		return nil
	}
	width, simulate := cmp.Or(j.Threads, work.DefaultThreads()), simulateBatch
	if j.Workers != nil {
		width, simulate = remoteBatches, func(x dataset.Matrix) (dataset.Matrix, error) { return askWorkers(ctx, j.Workers, x) }
	}
	turns, done := make(chan struct{}, width), 0
	return pipeline.RunWide(width, cut, func(b *batch) (err error) {
		turns <- struct{}{}
		b.y, err = simulate(b.x)
		<-turns
		return err
	}, func(b *batch) error {
		if err := ctx.Err(); err != nil {
			return err
		}
		if done += b.x.Rows; j.Progress != nil {
			j.Progress(done)
		}
		return visit(b.x, b.y)
	})
}

// Set runs the job into memory.
func (j Job) Set(ctx context.Context) (*dataset.Set, error) {
	set := &dataset.Set{Columns: Schema(), X: j.inputs(0, j.Scenes.Count), Y: dataset.NewMatrix(j.Scenes.Count, Cells)}
	rest := set.Y.Data
	return set, j.Run(ctx, func(_, y dataset.Matrix) error {
		rest = rest[copy(rest, y.Data):]
		return nil
	})
}

// WriteArchive runs the job into an .npz file, with the scenes as x and the maps as y.
func (j Job) WriteArchive(ctx context.Context, w io.Writer) error {
	archive := npy.NewArchiveWriter(w)
	array, err := archive.Add("x", j.Scenes.Count, Inputs)
	const rowsAtOnce = 4096
	for first := 0; err == nil && first < j.Scenes.Count; first += rowsAtOnce {
		if err = ctx.Err(); err == nil {
			err = array.Write(j.inputs(first, rowsAtOnce).Data)
		}
	}
	if err != nil {
		return err
	}
	if array, err = archive.Add("y", j.Scenes.Count, Cells); err != nil {
		return err
	}
	if err := j.Run(ctx, func(_, y dataset.Matrix) error { return array.Write(y.Data) }); err != nil {
		return err
	}
	return archive.Close()
}

// Columns chooses what a CSV file holds: the scene, if asked, and then some cells of its map.
type Columns struct {
	Scene bool
	Cells []int
}

// WriteCSV runs the job into a table with a header. A cell below the floor is empty.
func (j Job) WriteCSV(ctx context.Context, w io.Writer, columns Columns) error {
	var csv table.CSV
	var names []string
	if columns.Scene {
		names = InputNames()
	}
	inputs := len(names)
	for _, cell := range columns.Cells {
		names = append(names, CellName(cell))
	}
	csv.Row(names...)
	if _, err := csv.WriteTo(w); err != nil {
		return err
	}
	return j.Run(ctx, func(x, y dataset.Matrix) error {
		for i := range x.Rows {
			for _, value := range x.Row(i)[:inputs] {
				csv.Float32(value)
			}
			for _, cell := range columns.Cells {
				csv.Float32(y.Row(i)[cell])
			}
			csv.EndRow()
		}
		_, err := csv.WriteTo(w)
		return err
	})
}
