package invert

import (
	"io"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/table"
)

const (
	// maxShown is the most targets whose predictions are written beside the points.
	maxShown  = 16
	writeRows = 4096
)

// WriteCSV writes a row for each point: its inputs, the targets' predictions if they are few, and its miss.
func WriteCSV(w io.Writer, m *model.Model, r Request, points []Point) error {
	inputs, shown := m.Schema.Inputs, shownTargets(m.Schema.Targets, r.Wants)
	names := dataset.Names(inputs)
	for _, target := range shown {
		names = append(names, m.Schema.Targets[target].Name)
	}
	extras := []string{"miss"}
	if r.Near.Rows > 0 {
		extras = append(extras, "distance")
	}
	for _, name := range extras {
		for table.Find(names, name) >= 0 {
			name = "invert_" + name
		}
		names = append(names, name)
	}
	var csv table.CSV
	csv.Row(names...)
	x, y, predictor := dataset.NewMatrix(writeRows, len(m.Lowest)), dataset.NewMatrix(min(writeRows, len(points)), len(m.Seen)), m.Predictor()
	for batch := range slices.Chunk(points, writeRows) {
		for i, point := range batch {
			narrow(x.Row(i), point.X)
		}
		predictor.Predict(x.Slice(0, len(batch)), y.Slice(0, len(batch)))
		for i, point := range batch {
			at := 0
			for _, c := range inputs {
				if c.Levels == nil {
					csv.Float64(point.X[at])
				} else {
					csv.Text(c.Label(x.Row(i)[at:]))
				}
				at += c.Width()
			}
			for _, target := range shown {
				dataset.AppendCells(&csv, m.Schema.Targets[target:][:1], y.Row(i)[dataset.Width(m.Schema.Targets[:target]):])
			}
			if csv.Float32(float32(point.Miss)); r.Near.Rows > 0 {
				csv.Float32(float32(point.Distance))
			}
			csv.EndRow()
		}
		if _, err := csv.WriteTo(w); err != nil {
			return err
		}
	}
	return nil
}

func shownTargets(targets []dataset.Column, wants []Want) (shown []int) {
	for i := range targets {
		if len(targets) <= maxShown || len(wants) <= maxShown && slices.ContainsFunc(wants, func(w Want) bool { return w.Target == i }) {
			shown = append(shown, i)
		}
	}
	return shown
}
