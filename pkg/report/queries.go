package report

import (
	"fmt"
	"slices"

	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/table"
)

// queries shows where a campaign has asked, and how its errors have fallen. p may be nil.
func queries(ledger *query.Ledger, p *plane) Section {
	if ledger == nil {
		return Section{}
	}
	status := ledger.Status()
	var t Table
	t.Add("Strategy", string(status.Strategy))
	t.Add("Spent", fmt.Sprintf("%d of %s", status.Spent, table.Count(status.Budget, "row")))
	t.Add("Rows", fmt.Sprintf("%d given, %d answered, %d failed, %d open", status.Given, status.Answered, status.Failed, status.Open))
	panels := []figure.Panel{questions(ledger, p)}
	if len(status.Rounds) > 0 {
		panels = append(panels, campaignErrors(ledger))
	}
	return Section{Heading: "Queries", Tables: []Table{t}, Figure: square(panels...),
		Text: "Where the oracle was asked, and why. Errors are on answers that a network was not trained on: " +
			"random ones are typical of the bounds, and chosen ones of the hard places."}
}

// questions marks each question in the model's plane, or else along the first inputs that vary.
func questions(ledger *query.Ledger, p *plane) figure.Chart {
	const mostMarks, byRound = 3000, -1
	var axes []int
	for i, input := range ledger.Plan.Inputs {
		if input.Low < input.High {
			axes = append(axes, i)
		}
	}
	if axes = append(axes, byRound); p != nil {
		axes = []int{p.axes[0].input, p.axes[1].input}
	}
	chart := figure.Chart{Title: "Questions", XLabel: ledger.Plan.Inputs[axes[0]].Name, YLabel: "round"}
	if axes[1] != byRound {
		chart.YLabel = ledger.Plan.Inputs[axes[1]].Name
	}
	for i := 0; i < len(ledger.Questions); i += 1 + len(ledger.Questions)/mostMarks {
		q := ledger.Questions[i]
		at := slices.IndexFunc(chart.Series, func(s figure.Series) bool { return s.Name == string(q.Reason) })
		if at < 0 {
			at, chart.Series = len(chart.Series), append(chart.Series, figure.Series{Name: string(q.Reason), Style: figure.Points})
			if q.Reason == query.AtRandom || q.Reason == query.Given {
				chart.Series[at].Style = figure.Rings
			}
		}
		up := float64(q.Round)
		if axes[1] != byRound {
			up = q.X[axes[1]]
		}
		chart.Series[at].Add(q.X[axes[0]], up)
	}
	if p != nil {
		chart.Series = append(chart.Series, p.lines...)
	}
	return chart
}

func campaignErrors(ledger *query.Ledger) figure.Chart {
	chart := figure.Chart{Title: "Held-out error", XLabel: "answers", YLabel: "RMS error", Series: []figure.Series{
		{Name: "at random points", Style: figure.LinePoints}, {Name: "at chosen points", Style: figure.LinePoints},
	}}
	if ledger.Classifies() {
		chart.YLabel = "share wrong"
	}
	for _, fit := range ledger.Fits {
		for i, miss := range []*float64{fit.AtRandom, fit.AtChosen} {
			if miss != nil {
				chart.Series[i].Add(float64(fit.Labels), *miss)
			}
		}
	}
	return chart
}
