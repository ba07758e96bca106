// Package predict streams a file's rows through a model into CSV or a NumPy array, in constant memory.
package predict

import (
	"context"
	"io"
	"sync"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/pipeline"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/npy"
	"example.com/sounder/pkg/table"
)

// batchCells keeps a batch's numbers in cache until they are written.
const batchCells = 1 << 17

// Summary tells what was predicted.
type Summary struct {
	Rows int `json:"rows"`
	// Outside counts the rows with an input beyond the training data.
	Outside  int      `json:"outside"`
	Warnings []string `json:"warnings"`
}

// batch is some rows on their way, and the memory that they use.
type batch struct {
	dataset.Batch
	predictor *model.Predictor
	y         dataset.Matrix
	strays    strays
	text      table.CSV
}

// CSV writes a header and a row for each of the stream's: the targets, the probability of each class,
// the number of inputs outside the training data, and the kept columns.
func CSV(ctx context.Context, m *model.Model, rows *dataset.Stream, w io.Writer) (*Summary, error) {
	var header table.CSV
	header.Row(columnNames(m.Schema.Targets, rows.KeptNames())...)
	if _, err := header.WriteTo(w); err != nil {
		return nil, err
	}
	return run(ctx, m, rows, func(b *batch) { b.format(m.Schema.Targets) }, func(b *batch) error {
		_, err := b.text.WriteTo(w)
		return err
	})
}

// Array writes an .npy file of float32, with the model's outputs on each row: numbers, class
// probabilities, and NaN where inactive.
func Array(ctx context.Context, m *model.Model, rows *dataset.Stream, file io.WriterAt) (*Summary, error) {
	w := npy.NewWriter(file, len(m.Seen))
	summary, err := run(ctx, m, rows, func(*batch) {}, func(b *batch) error { return w.Write(b.y.Data) })
	if err != nil {
		return nil, err
	}
	return summary, w.Close()
}

// run calls format on any core, and write in the rows' order.
func run(ctx context.Context, m *model.Model, rows *dataset.Stream, format func(*batch), write func(*batch) error) (*Summary, error) {
	outputs, limits := len(m.Seen), newLimits(m)
	size := max(1, batchCells/(len(m.Lowest)+outputs))
	spare := sync.Pool{New: func() any { return &batch{predictor: m.Predictor(), y: dataset.NewMatrix(size, outputs)} }}
	found := strayTotals{byInput: make([]int, len(m.Schema.Inputs))}
	err := pipeline.Run(func(emit func(*batch) error) error {
		return rows.Each(size, func(read dataset.Batch) error {
			b := spare.Get().(*batch)
			b.Batch, b.y = read, b.y.Slice(0, read.X.Rows)
			return emit(b)
		})
	}, func(b *batch) error {
		b.predictor.Predict(b.X, b.y)
		b.strays.find(limits, b.Batch)
		format(b)
		return ctx.Err()
	}, func(b *batch) error {
		defer spare.Put(b)
		found.add(&b.strays)
		return write(b)
	})
	if err != nil {
		return nil, err
	}
	warnings := append([]string{}, rows.Warnings()...)
	return &Summary{Rows: found.rows, Outside: found.outside, Warnings: append(warnings, found.warnings(m.Schema.Inputs)...)}, nil
}
