// Package bench measures training on this machine or a cluster, and predicts it on larger ones.
package bench

import (
	"context"
	"os"
	"slices"
	"time"

	"go.uber.org/zap"

	"example.com/sounder/coordinator"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

// Bench says what to measure and predict.
type Bench struct {
	Data    dataset.Source
	Options train.Options
	Methods []search.Method
	// Kernels are each measured on one thread, and the slower ones on one lane. The rest is measured with the fastest.
	Kernels []work.Kernel
	// Threads and Workers list the counts to measure. Each worker has one thread.
	Threads, Workers []int
	// Span is how long each measurement lasts.
	Span time.Duration
	// Networks and Sizes list what to predict for.
	Networks []Network
	Sizes    []int
	Log      *zap.Logger

	report Report
}

// Report is what a Bench finds. Forecasts are predictions, and all else is measured.
type Report struct {
	Workloads    []*Workload   `json:"workloads,omitempty"`
	Measurements []Measurement `json:"measurements"`
	Costs        []Cost        `json:"cost_models,omitempty"`
	Forecasts    []Forecast    `json:"predictions,omitempty"`
}

// Prepare makes the workloads.
func (b *Bench) Prepare(ctx context.Context) error {
	var blocks shard.Set
	for _, method := range b.Methods {
		b.Options.Method = method
		problem, err := train.Prepare(b.Data, b.Options)
		if err == nil && blocks == nil {
			blocks, err = problem.Blocks(ctx, problem.Data, problem.Rows, nil)
		}
		if err != nil {
			return err
		}
		w, err := newWorkload(ctx, problem.Job("bench", blocks))
		if err != nil {
			return err
		}
		b.report.Workloads = append(b.report.Workloads, w)
	}
	return nil
}

// OnCluster measures every workload on a coordinator's workers.
func (b *Bench) OnCluster(ctx context.Context, host *coordinator.Host) error {
	return b.onHost(ctx, host, Cluster, 0)
}

// Finish measures this machine, fits the cost models and makes the predictions.
func (b *Bench) Finish(ctx context.Context) (*Report, error) {
	for _, w := range b.report.Workloads {
		if err := b.onThreads(ctx, w); err != nil {
			return nil, err
		}
	}
	for _, count := range b.Workers {
		if err := withWorkers(ctx, count, func(host *coordinator.Host) error { return b.onHost(ctx, host, Workers, 1) }); err != nil {
			return nil, err
		}
	}
	if err := withWorkers(ctx, 1, func(host *coordinator.Host) error { return b.fitCosts(ctx, host) }); err != nil {
		return nil, err
	}
	slices.SortStableFunc(b.report.Measurements, func(x, y Measurement) int {
		return slices.Index(b.Methods, x.Method) - slices.Index(b.Methods, y.Method)
	})
	return &b.report, nil
}

func fastest() work.Kernel { return work.Kernels()[len(work.Kernels())-1] }

func (b *Bench) onThreads(ctx context.Context, w *Workload) (err error) {
	measure := func(kernel work.Kernel, count int) {
		threads := work.NewThreads(count)
		defer threads.Close()
		timer := &timer{Evaluator: threads}
		timed, totals := w, rundir.Totals{}
		// A whole round would take the portable kernel seconds.
		if kernel != fastest() {
			timed = w.oneLane()
		}
		work.WithKernel(kernel, func() {
			totals, err = timed.run(ctx, train.Trainer{Threads: threads, Evaluator: timer}, w.Overlap, b.Span, func() rundir.Totals { return timer.totals })
		})
		if err == nil {
			b.add(w, kernel, newMeasurement(Threads, count, stretch(totals, w.Round.Rows/timed.Round.Rows), w.Round))
		}
	}
	for _, kernel := range b.Kernels {
		if err == nil && (kernel != fastest() || !slices.Contains(b.Threads, 1)) {
			measure(kernel, 1)
		}
	}
	for _, count := range b.Threads {
		if err == nil {
			measure(fastest(), count)
		}
	}
	return err
}

// stretch returns the totals of threads as they would be with factor times as much to compute.
func stretch(t rundir.Totals, factor float64) rundir.Totals {
	busy := factor * t.ComputeSeconds
	return rundir.Totals{Tasks: t.Tasks, ComputeSeconds: busy, SlowestSeconds: busy, BlockedSeconds: busy, OpenSeconds: t.OpenSeconds - t.BlockedSeconds + busy}
}

func withWorkers(ctx context.Context, count int, use func(*coordinator.Host) error) error {
	dir, err := os.MkdirTemp("", "sounder-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	host, err := coordinator.Hosting{Dir: dir, Placement: rundir.Placement{Workers: count, Threads: 1}, Log: zap.NewNop()}.Start(ctx)
	if err != nil {
		return err
	}
	defer host.Close()
	defer host.Dismiss()
	return use(host)
}

// runOn gives the search's own arithmetic this many threads.
func (b *Bench) runOn(ctx context.Context, host *coordinator.Host, w *Workload, overlap bool, count int) (rundir.Totals, error) {
	threads := work.NewThreads(count)
	defer threads.Close()
	return w.run(ctx, train.Trainer{Threads: threads, Evaluator: host}, overlap, b.Span, func() rundir.Totals { return host.Status().Totals })
}

func (b *Bench) onHost(ctx context.Context, host *coordinator.Host, place Place, threads int) error {
	for _, w := range b.report.Workloads {
		totals, err := b.runOn(ctx, host, w, w.Overlap, threads)
		if err != nil {
			return err
		}
		kernel := fastest()
		if place == Cluster {
			kernel = ""
		}
		b.add(w, kernel, newMeasurement(place, connected(host.Status()), totals, w.Round))
	}
	return nil
}

func (b *Bench) add(w *Workload, kernel work.Kernel, m Measurement) {
	m.Method, m.Kernel = w.Method, kernel
	b.report.Measurements = append(b.report.Measurements, m)
	b.Log.Info("measured", zap.String("method", string(m.Method)), zap.String("kernel", string(kernel)), zap.Int(string(m.Place), m.Count))
}

// fitCosts runs without overlap, so that each part of a round shows in full.
func (b *Bench) fitCosts(ctx context.Context, host *coordinator.Host) error {
	for _, w := range b.report.Workloads {
		totals, err := b.runOn(ctx, host, w, false, 0)
		if err != nil {
			return err
		}
		m := newMeasurement(Workers, 1, totals, w.Round)
		cost := Cost{Method: w.Method, ComputeSeconds: m.Split.Compute, SearchSeconds: m.Split.Coordinator, HandlingSeconds: m.Split.Wire,
			BytesOut: m.BytesOut, BytesIn: m.BytesIn, Cores: work.DefaultThreads()}
		b.report.Costs = append(b.report.Costs, cost)
		for _, net := range b.Networks {
			b.report.Forecasts = append(b.report.Forecasts, cost.forecast(w, net, b.Sizes))
		}
	}
	return nil
}
