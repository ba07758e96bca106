package bench

import (
	"context"
	"time"

	"example.com/sounder/coordinator/sched"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/work"
)

// Place says what computed a measurement.
type Place string

// The places. Workers are processes on this machine, and a Cluster is whoever joined.
const (
	Threads Place = "threads"
	Workers Place = "workers"
	Cluster Place = "cluster"
)

// Measurement is the mean of some rounds.
type Measurement struct {
	Method search.Method `json:"method,omitempty"`
	Kernel work.Kernel   `json:"kernel,omitempty"`
	Place  Place         `json:"place"`
	// Count is the number of threads or workers.
	Count        int     `json:"count"`
	RoundSeconds float64 `json:"round_seconds"`
	Split        Split   `json:"split"`
	// BytesOut go to all of the workers in a round, and BytesIn come back.
	BytesOut  float64     `json:"bytes_out"`
	BytesIn   float64     `json:"bytes_in"`
	PerSecond work.Census `json:"per_second"`
}

// Split is where a worker's seconds go in a round. Whatever overlaps its computing costs it nothing.
type Split struct {
	Compute float64 `json:"compute"`
	Wire    float64 `json:"wire"`
	// Wait is for the slowest worker, and Coordinator for the search's own arithmetic.
	Wait        float64 `json:"wait"`
	Coordinator float64 `json:"coordinator"`
}

func newMeasurement(place Place, count int, t rundir.Totals, round work.Census) Measurement {
	rounds := float64(t.Tasks)
	slowest := min(t.SlowestSeconds, t.OpenSeconds)
	compute, idle := min(t.ComputeSeconds, slowest), t.OpenSeconds-slowest
	own := min(idle, t.OpenSeconds-t.BlockedSeconds)
	rate := rounds / t.OpenSeconds
	return Measurement{Place: place, Count: count, RoundSeconds: 1 / rate,
		Split:    Split{Compute: compute / rounds, Wire: (idle - own) / rounds, Wait: (slowest - compute) / rounds, Coordinator: own / rounds},
		BytesOut: float64(t.TaskBytes) / rounds, BytesIn: float64(t.ResultBytes) / rounds,
		PerSecond: work.Census{Rows: rate * round.Rows, Evaluations: rate * round.Evaluations, MultiplyAdds: rate * round.MultiplyAdds}}
}

// Live measures a run in progress from its status, without disturbing it. It counts only rows.
func Live(ctx context.Context, run string, span time.Duration) (*Report, error) {
	read := func() (*rundir.Cluster, error) {
		status, err := rundir.ReadStatus(run)
		if err == nil && (rundir.StateOf(run) != rundir.Running || status.Cluster == nil) {
			err = badinput.Errorf("--live %s must be a run that is in progress on workers", run)
		}
		return status.Cluster, err
	}
	before, err := read()
	if err != nil {
		return nil, err
	}
	after := before
	for after.Totals.Since(before.Totals).OpenSeconds < span.Seconds() {
		select {
		case <-time.After(200 * time.Millisecond):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
		if after, err = read(); err != nil {
			return nil, err
		} else if after.Waiting {
			return nil, badinput.Errorf("%s is waiting for workers", run)
		}
	}
	totals := after.Totals.Since(before.Totals)
	round := work.Census{Rows: float64(rowsOf(after)-rowsOf(before)) / float64(totals.Tasks)}
	return &Report{Measurements: []Measurement{newMeasurement(Cluster, connected(after), totals, round)}}, nil
}

func rowsOf(c *rundir.Cluster) (rows int64) {
	for _, w := range c.Workers {
		rows += w.Rows
	}
	return rows
}

func connected(c *rundir.Cluster) (count int) {
	for _, w := range c.Workers {
		if w.State != string(sched.Gone) {
			count++
		}
	}
	return count
}
