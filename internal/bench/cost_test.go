package bench

import (
	"math"
	"testing"

	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }

func TestPredictionsWorkedByHand(t *testing.T) {
	// At 1 Gbit/s, 125 kB take 1 ms.
	cost := Cost{ComputeSeconds: 0.640, SearchSeconds: 0.002, BytesOut: 125e3, BytesIn: 250e3, Cores: 1}
	for _, c := range []struct {
		workers, threads int
		gbits, rtt       float64
		overlap          bool
		round            float64
		limit            Limit
	}{
		{4, 1, 1, 0.001, false, 0.160 + 0.002 + 0.012 + 0.001, Compute},
		{4, 1, 1, 0.001, true, 0.160, Compute},
		{32, 1, 1, 0.001, true, 0.064, Link},
		{8, 4, 100, 0.1, true, (0.020 + 0.002 + 0.00024 + 0.1) / 2, Latency},
		{256, 1, 100, 0, true, 0.010, Lanes},
	} {
		w := &Workload{Lanes: 64, Rounds: 100, Overlap: c.overlap, DataBytes: 125e6}
		p := cost.predict(w, Network{c.gbits, c.rtt, c.threads}, c.workers)
		if !near(p.RoundSeconds, c.round) || !near(p.Seconds, 100*c.round+1/c.gbits) || p.Limit != c.limit {
			t.Errorf("%+v: got %+v", c, p)
		}
	}
	w := &Workload{Lanes: 64, Rounds: 100, Overlap: true}
	for gbits, want := range map[float64]Forecast{1: {Enough: 16, Because: Link}, 100: {Enough: 64, Because: Lanes}} {
		if f := cost.forecast(w, Network{gbits, 0, 1}, nil); f.Enough != want.Enough || f.Because != want.Because {
			t.Errorf("%g Gbit/s: %d workers are enough, because of %s", gbits, f.Enough, f.Because)
		}
	}
}

func TestARoundIsSplitWithoutRemainder(t *testing.T) {
	m := newMeasurement(Workers, 2, rundir.Totals{Tasks: 10, ComputeSeconds: 4, SlowestSeconds: 5, BlockedSeconds: 8, OpenSeconds: 10}, work.Census{Rows: 64})
	if m.Split != (Split{Compute: 0.4, Wait: 0.1, Wire: 0.3, Coordinator: 0.2}) || m.PerSecond.Rows != 64 {
		t.Errorf("got %+v", m)
	}
}

func TestBackpropagationCountsThreeProductsForEachWeight(t *testing.T) {
	b := Bench{Data: RandomData(256), Methods: []search.Method{search.Backprop}, Options: train.Options{Hidden: []int{40, 50, 50}}}
	if err := b.Prepare(t.Context()); err != nil {
		t.Fatal(err)
	}
	round := b.report.Workloads[0].Round
	if want := 3. * (28*40 + 40*50 + 50*50 + 50*1500); math.Abs(round.MultiplyAdds/round.Rows/want-1) > 0.02 || round.Evaluations != round.Rows {
		t.Errorf("%+v, want about %g multiply-adds a row", round, want)
	}
}
