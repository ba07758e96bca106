package report

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/score"
)

// mostPanels keeps a figure to two rows.
const mostPanels = 6

// scatter sets predictions against targets: numbers in charts, and classes in confusion tables.
func scatter(s *sample, scores *score.Scores) Section {
	section := Section{Heading: "Predicted against actual"}
	numbers, classes := split(scores.Targets)
	for _, target := range classes[:min(len(classes), mostPanels)] {
		if len(target.Classes) <= mostListed {
			section.Tables = append(section.Tables, confusion(target))
		}
	}
	if len(numbers) == 0 {
		return section
	}
	section.Text = fmt.Sprintf("The charts show %s. Perfect predictions would lie on the dashed line.", s.title)
	outputs, at := map[string]int{}, 0
	for _, column := range s.Columns.Targets {
		outputs[column.Name], at = at, at+column.Width()
	}
	var panels []figure.Panel
	switch {
	case len(numbers) > mostListed:
		var all []int
		for _, target := range numbers {
			all = append(all, outputs[target.Name])
		}
		panels, numbers = append(panels, s.cloud("All targets", all...)), nil
	case len(numbers) > mostPanels:
		perfect := 1.
		slices.SortStableFunc(numbers, func(a, b score.Target) int { return cmp.Compare(*cmp.Or(a.R2, &perfect), *cmp.Or(b.R2, &perfect)) })
		numbers = numbers[:mostPanels]
		section.Text += " These are the targets of lowest R²."
	}
	for _, target := range numbers {
		panels = append(panels, s.cloud(target.Name, outputs[target.Name]))
	}
	section.Figure = figure.New(panels...)
	return section
}

// cloud draws a few outputs of each row, different ones from row to row.
func (s *sample) cloud(title string, outputs ...int) figure.Chart {
	const perRow, prime = 3, 7919
	points := figure.Series{Style: figure.Dots}
	if s.Len()*len(outputs) < 300 {
		points.Style = figure.Points
	}
	draws := min(perRow, len(outputs))
	for i := range s.Len() * draws {
		row, output := i/draws, outputs[i*prime%len(outputs)]
		if actual := s.Y.Row(row)[output]; actual == actual {
			points.Add(float64(actual), float64(s.predicted.Row(row)[output]))
		}
	}
	chart := figure.Chart{Title: title, XLabel: "actual", YLabel: "predicted", Series: []figure.Series{points}}
	if len(points.X) > 0 {
		ends := []float64{slices.Min(points.X), slices.Max(points.X)}
		chart.Series = append(chart.Series, figure.Series{X: ends, Y: ends, Style: figure.Dashed})
	}
	return chart
}
