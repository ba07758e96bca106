package inexact

import (
	"fmt"
	"slices"

	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/report"
)

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2
}

// Recovered is the share of the error added by a row's arithmetic that a way of training wins back,
// from the medians. It is not defined where the arithmetic adds under a fifth.
func (o *Outcome) Recovered(row Row, way Way) (share float64, defined bool) {
	rounded, float := median(row.Errors[Rounded]), median(o.Float)
	return (rounded - median(row.Errors[way])) / (rounded - float), rounded > 1.2*float
}

// Title says what the outcome's figures are.
func (o *Outcome) Title() string {
	return fmt.Sprintf("%s: %s, median of %d seeds. The float network has %.2f.", o.Task, o.Unit, len(o.Float), median(o.Float))
}

// Table gives the median errors, each with the share recovered.
func (o *Outcome) Table() report.Table {
	table := report.Table{Header: []string{"arithmetic"}}
	for _, way := range Ways {
		table.Header = append(table.Header, string(way))
	}
	for _, row := range o.Rows {
		cells := []string{fmt.Sprintf("%d bits", row.WeightBits)}
		if row.Noise > 0 {
			cells[0] = fmt.Sprint("noise ", row.Noise)
		}
		for _, way := range Ways {
			cell := fmt.Sprintf("%.2f", median(row.Errors[way]))
			if share, defined := o.Recovered(row, way); defined && way != Rounded {
				cell += fmt.Sprintf(" (%.0f%%)", 100*share)
			}
			cells = append(cells, cell)
		}
		table.Add(cells...)
	}
	return table
}

// chart draws the rows that have a position along x.
func (o *Outcome) chart(xLabel string, x func(Row) float64) []figure.Panel {
	chart := figure.Chart{Title: o.Task, XLabel: xLabel, YLabel: o.Unit, LogY: true}
	rows := slices.DeleteFunc(slices.Clone(o.Rows), func(row Row) bool { return x(row) == 0 })
	if len(rows) == 0 {
		return nil
	}
	float := figure.Series{Name: "float", Style: figure.Dashed}
	for _, way := range Ways {
		series := figure.Series{Name: string(way), Style: figure.LinePoints}
		for _, row := range rows {
			series.Add(x(row), median(row.Errors[way]))
		}
		chart.Series, float.X = append(chart.Series, series), series.X
	}
	float.Y = slices.Repeat([]float64{median(o.Float)}, len(rows))
	chart.Series = append(chart.Series, float)
	return []figure.Panel{chart}
}

// Explanation says how to read the tables.
const Explanation = "Each way starts from a float network trained by backpropagation. " +
	"In brackets is the share of the error added by the arithmetic that training through it wins back."

// Page shows each outcome as a table, and as plots against bits and against noise.
func Page(outcomes []*Outcome) *report.Page {
	page := &report.Page{Title: "Training through inexact arithmetic", Lead: Explanation}
	for _, o := range outcomes {
		panels := slices.Concat(o.chart("bits in weights and activations", func(row Row) float64 { return float64(row.WeightBits) }),
			o.chart("noise in each unit's sum", func(row Row) float64 { return float64(row.Noise) }))
		page.Sections = append(page.Sections,
			report.Section{Heading: "Inexact " + o.Task, Text: o.Title(), Tables: []report.Table{o.Table()}, Figure: figure.New(panels...)})
	}
	return page
}
