package bench

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"

	"example.com/sounder/pkg/figure"
)

var advice = map[Limit]string{
	Lanes:       "every lane has a thread; raise --scale",
	Link:        "the link is full",
	Latency:     "the round trip dominates",
	Coordinator: "the coordinator dominates",
}

// WriteTables shows the report to a person.
func (r *Report) WriteTables(out io.Writer) {
	for _, w := range r.Workloads {
		fmt.Fprintf(out, "%s: %d rounds of %.0f rows in %d lanes\n", w.Method, w.Rounds, w.Round.Rows, w.Lanes)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	defer table.Flush()
	fmt.Fprintln(table, "\nMeasured, with times in ms a round")
	fmt.Fprintln(table, "method\tkernel\ton\tk rows/s\tM evals/s\tG mul-adds/s\tround\tcompute\twire\twait\tcoordinator\tkB out\tkB in")
	for _, m := range r.Measurements {
		fmt.Fprintf(table, "%s\t%s\t%s=%d", cmp.Or(m.Method, "-"), cmp.Or(m.Kernel, "-"), m.Place, m.Count)
		for _, value := range []float64{m.PerSecond.Rows / 1e3, m.PerSecond.Evaluations / 1e6, m.PerSecond.MultiplyAdds / 1e9, 1e3 * m.RoundSeconds,
			1e3 * m.Split.Compute, 1e3 * m.Split.Wire, 1e3 * m.Split.Wait, 1e3 * m.Split.Coordinator, m.BytesOut / 1e3, m.BytesIn / 1e3} {
			fmt.Fprintf(table, "\t%s", brief(value))
		}
		fmt.Fprintln(table)
	}
	if len(r.Forecasts) == 0 {
		return
	}
	first := r.Forecasts[0]
	fmt.Fprintf(table, "\nPredicted, not measured: seconds to the model that train makes, by the number of %d-thread workers %g ms away\n", first.Threads, 1e3*first.RTTSeconds)
	fmt.Fprint(table, "method\tGbit/s")
	for _, p := range first.Predictions {
		fmt.Fprintf(table, "\t%d", p.Workers)
	}
	fmt.Fprintln(table, "\tmore workers would not help past")
	for _, f := range r.Forecasts {
		fmt.Fprintf(table, "%s\t%g", f.Method, f.Gbits)
		for _, p := range f.Predictions {
			fmt.Fprintf(table, "\t%s", brief(p.Seconds))
		}
		fmt.Fprintf(table, "\t%d: %s\n", f.Enough, advice[f.Because])
	}
}

func brief(value float64) string {
	switch {
	case value == 0:
		return "-"
	case value < 10:
		return fmt.Sprintf("%.2f", value)
	case value < 100:
		return fmt.Sprintf("%.1f", value)
	}
	return fmt.Sprintf("%.0f", value)
}

// Figure plots the measured throughput, and each method's predictions.
func (r *Report) Figure() figure.Figure {
	measured := figure.Chart{Title: "Measured", XLabel: "threads or workers", YLabel: "thousand rows a second"}
	panels := []figure.Panel{nil}
	for i, w := range r.Workloads {
		for j, place := range []Place{Threads, Workers, Cluster} {
			series := figure.Series{Name: fmt.Sprintf("%s, %s", w.Method, place), Colour: figure.Palette(i),
				Style: []figure.Style{figure.LinePoints, figure.Dashed, figure.Crosses}[j]}
			for _, m := range r.Measurements {
				if m.Method == w.Method && m.Place == place && (place == Cluster || m.Kernel == fastest()) {
					series.Add(float64(m.Count), m.PerSecond.Rows/1e3)
				}
			}
			measured.Series = append(measured.Series, series)
		}
		predicted := figure.Chart{Title: fmt.Sprintf("Predicted: %s", w.Method), XLabel: "workers", YLabel: "seconds to train", LogX: true, LogY: true}
		for _, f := range r.Forecasts {
			series := figure.Series{Name: fmt.Sprintf("%g Gbit/s", f.Gbits), Style: figure.LinePoints}
			for _, p := range f.Predictions {
				series.Add(float64(p.Workers), p.Seconds)
			}
			if f.Method == w.Method {
				// Past some rate, the curves lie on one another.
				if len(predicted.Series) >= 2 {
					series.Style = figure.Dashed
				}
				predicted.Series = append(predicted.Series, series)
			}
		}
		panels = append(panels, predicted)
	}
	panels[0] = measured
	whole := figure.New(panels...)
	whole.Columns = 2
	return whole
}
