package watch

import (
	"github.com/prometheus/client_golang/prometheus"

	"example.com/sounder/coordinator/sched"
	"example.com/sounder/pkg/rundir"
)

// metrics reads the status at each scrape, so a round pays nothing for them.
type metrics func() rundir.Status

// Describe sends nothing, since which metrics there are depends on the run.
func (metrics) Describe(chan<- *prometheus.Desc) {}

func (m metrics) Collect(out chan<- prometheus.Metric) {
	sender := func(kind prometheus.ValueType) func(name, help string, value float64, labels prometheus.Labels) {
		return func(name, help string, value float64, labels prometheus.Labels) {
			out <- prometheus.MustNewConstMetric(prometheus.NewDesc("sounder_"+name, help, nil, labels), kind, value)
		}
	}
	gauge, counter, s := sender(prometheus.GaugeValue), sender(prometheus.CounterValue), m()
	gauge("round", "Rounds done in the present fit.", float64(s.Round), nil)
	gauge("energy", "Energy for each active target in the latest round.", s.Energy, nil)
	gauge("best_energy", "Energy of the best candidate.", s.BestEnergy, nil)
	gauge("progress_ratio", "Share of the present fit that is done.", s.Done, nil)
	gauge("remaining_seconds", "Estimated time left in the present fit.", s.SecondsLeft, nil)
	if s.Cluster == nil {
		return
	}
	totals := s.Cluster.Totals
	counter("tasks_total", "Tasks summed.", float64(totals.Tasks), nil)
	counter("blocked_seconds_total", "Time that fits have waited for sums.", totals.BlockedSeconds, nil)
	for kind, bytes := range map[string]int64{"task": totals.TaskBytes, "result": totals.ResultBytes, "data": totals.DataBytes} {
		counter("wire_bytes_total", "Payload bytes to and from workers.", float64(bytes), prometheus.Labels{"kind": kind})
	}
	states := map[sched.State]int{sched.Working: 0, sched.Behind: 0, sched.Silent: 0, sched.Gone: 0}
	for _, w := range s.Cluster.Workers {
		states[sched.State(w.State)]++
		who := prometheus.Labels{"worker": w.Name}
		gauge("worker_lanes", "Lanes planned for a worker.", float64(w.Lanes), who)
		gauge("worker_cached_bytes", "Training data that a worker holds.", float64(w.CachedBytes), who)
		counter("worker_rows_total", "Rows that a worker has computed.", float64(w.Rows), who)
		counter("worker_busy_seconds_total", "Time that a worker has spent computing.", w.BusySeconds, who)
	}
	for state, count := range states {
		gauge("workers", "Workers in each state.", float64(count), prometheus.Labels{"state": string(state)})
	}
}
