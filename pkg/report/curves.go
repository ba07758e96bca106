package report

import (
	"fmt"
	"slices"

	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/rundir"
)

// curves draws the energy of the latest fits.
func curves(history []rundir.Entry) Section {
	var names []string
	charts := map[string]*figure.Chart{}
	for _, e := range history {
		chart := charts[e.Fit]
		if chart == nil {
			chart = &figure.Chart{Title: e.Fit, XLabel: "round", YLabel: "energy", LogY: true, Series: []figure.Series{
				{Name: "each round's rows"}, {Name: "checks on training rows", Style: figure.Points}, {Name: "checks on held-out rows", Style: figure.LinePoints},
			}}
			names, charts[e.Fit] = append(names, e.Fit), chart
		}
		series := 0
		if e.Held {
			series = 2
		} else if e.Check {
			series = 1
		}
		chart.Series[series].Add(float64(e.Round), e.Energy)
	}
	section := Section{Heading: "Training curves", Text: "The energy for each active target, in the network's units, where predicting a number's mean gives about 1."}
	if len(names) > mostPanels {
		section.Text += fmt.Sprintf(" These are the last %d of %d fits.", mostPanels, len(names))
		names = slices.Delete(names, 0, len(names)-mostPanels)
	}
	var panels []figure.Panel
	for _, name := range names {
		panels = append(panels, *charts[name])
	}
	section.Figure = figure.New(panels...)
	return section
}
