package report

import (
	"fmt"
	"strconv"

	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/table"
)

// workers lists a few workers' throughput, or charts that of many.
func workers(cluster *rundir.Cluster) Section {
	if cluster == nil || len(cluster.Workers) == 0 {
		return Section{}
	}
	t := Table{Header: []string{"worker", "threads", "rows", "busy seconds", "rows per busy second", "calls"}}
	speeds := figure.Series{Style: figure.Points}
	var rows int64
	for i, w := range cluster.Workers {
		t.Add(w.Name, strconv.Itoa(w.Threads), fmt.Sprint(w.Rows), fmt.Sprintf("%.2f", w.BusySeconds), fmt.Sprintf("%.0f", w.RowsPerSecond), fmt.Sprint(w.Calls))
		speeds.Add(float64(i+1), w.RowsPerSecond)
		rows += w.Rows
	}
	totals := cluster.Totals
	section := Section{Heading: "Workers", Text: fmt.Sprintf("%s computed %d rows, counting a row each time that it was drawn. %.1f MB of data, tasks and results crossed the wire.",
		table.Count(len(t.Rows), "worker"), rows, float64(totals.DataBytes+totals.TaskBytes+totals.ResultBytes)/1e6)}
	if len(t.Rows) <= mostListed {
		section.Tables = []Table{t}
	} else {
		section.Figure = figure.New(figure.Chart{XLabel: "worker", YLabel: "rows per busy second", Series: []figure.Series{speeds}})
	}
	return section
}
