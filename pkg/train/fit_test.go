package train

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
)

// humps has a row of outputs with a hump, which three inputs move, widen and raise.
// Its arithmetic rounds alike on every processor.
func humps(rows, outputs int) *dataset.Set {
	x, y, random := dataset.NewMatrix(rows, 3), dataset.NewMatrix(rows, outputs), noise.Key(1).Stream()
	for i := range rows {
		in := x.Row(i)
		for j := range in {
			in[j] = float32(random.Float64())
		}
		for j := range outputs {
			away := (float32(j)/float32(outputs) - in[0]) * (3 + in[1])
			y.Row(i)[j] = (1 + in[2]) / (1 + float32(away*away))
		}
	}
	return dataset.NewSet(x, y)
}

func jobOn(t *testing.T, data *dataset.Set, options Options) *Job {
	t.Helper()
	problem, err := Prepare(data, options)
	if err != nil {
		t.Fatal(err)
	}
	blocks, err := problem.Blocks(t.Context(), data, problem.Rows, nil)
	if err != nil {
		t.Fatal(err)
	}
	return problem.Job("fit", blocks)
}

func trainerOn(t *testing.T, threads int) *Trainer {
	trainer := &Trainer{Threads: work.NewThreads(threads)}
	t.Cleanup(trainer.Threads.Close)
	return trainer
}

func outcomeOf(t *testing.T, trainer *Trainer, job *Job) *Outcome {
	t.Helper()
	outcome, err := trainer.Fit(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestGuidedSearchFitsAMapAtEveryDepth(t *testing.T) {
	for _, hidden := range [][]int{{30}, {20, 20}, {30, 30, 20, 20}} {
		outcome := outcomeOf(t, trainerOn(t, 2), jobOn(t, humps(2000, 800), Options{Hidden: hidden, Rounds: 250, Effort: Quick}))
		if left := outcome.Energy / outcome.FirstEnergy; left > 0.04 || outcome.Stalled || outcome.Rounds != 250 {
			t.Errorf("%v: %d rounds left %.3g of the energy, stalled %v", hidden, outcome.Rounds, left, outcome.Stalled)
		}
	}
}

// The digest is that of an x86 run. It changes with the search, and must not with the processor.
func TestEveryProcessorFindsTheSameWeights(t *testing.T) {
	defer kernel.Use(kernel.Current())
	job := jobOn(t, humps(200, 400), Options{Hidden: []int{12, 10, 8}, Jitter: "5%", Rounds: 12})
	job.Tuning = search.Tuning{Step: 0.03, ReadoutStep: 0.01, Decay: 0.1, InputShrink: 0.02, Probes: 8, ProbeSize: 0.01, Turns: 2}
	job.Lanes, job.Blocks = 2, 2
	for threads, path := range kernel.Paths() {
		kernel.Use(path)
		digest := sha256.Sum256(shard.Bytes(outcomeOf(t, trainerOn(t, threads+1), job).Best))
		if got := fmt.Sprintf("%x", digest[:8]); got != "258685500ab096cd" {
			t.Errorf("%d threads on %s give the digest %s", threads+1, path, got)
		}
	}
}

// lastCheckpoint keeps a copy, as a file would.
type lastCheckpoint struct{ saved *Checkpoint }

func (l *lastCheckpoint) Load(string) (*Checkpoint, error) { return l.saved, nil }

func (l *lastCheckpoint) Save(_ string, c *Checkpoint) error {
	l.saved = &Checkpoint{Outcome: c.Outcome, Checked: c.Checked, Pending: slices.Clone(c.Pending)}
	for _, part := range c.Memory {
		l.saved.Memory = append(l.saved.Memory, slices.Clone(part))
	}
	return nil
}

func TestAnInterruptedFitEndsAsAnUnbrokenOne(t *testing.T) {
	for _, options := range []Options{{}, {Scale: 2}, {Method: search.Classic}, {Method: search.Backprop}} {
		options.Rounds, options.Hidden = 45, []int{30, 20, 10}
		job := jobOn(t, humps(300, 800), options)
		want := outcomeOf(t, trainerOn(t, 1), job)

		trainer := trainerOn(t, 2)
		trainer.Checkpoints = &lastCheckpoint{}
		for _, stopAt := range []int{1, 10, 15, 31} {
			ctx, stop := context.WithCancel(t.Context())
			trainer.Progress = func(p Progress) {
				if p.Rounds == stopAt {
					stop()
				}
			}
			if _, err := trainer.Fit(ctx, job); !errors.Is(err, context.Canceled) {
				t.Fatalf("stopping at round %d gave %v", stopAt, err)
			}
			stop()
		}
		if got := outcomeOf(t, trainer, job); !slices.Equal(got.Best, want.Best) || got.BestRound == 0 {
			t.Errorf("%+v ends with other weights, found at round %d", options, got.BestRound)
		}
	}
}

func TestTheLowestCandidateWinsAndNeverANaN(t *testing.T) {
	for _, step := range []float32{2, 1e20} {
		job := jobOn(t, humps(300, 40), Options{Rounds: 100})
		job.Tuning.Step, job.Tuning.ReadoutStep, job.Checks = step, step, 20
		trainer, lowest := trainerOn(t, 1), math.Inf(1)
		var want []float32
		trainer.Progress = func(p Progress) {
			if p.Candidate != nil && p.Latest < lowest {
				lowest, want = p.Latest, slices.Clone(p.Candidate)
			}
		}
		if got := outcomeOf(t, trainer, job); got.Energy != lowest || !slices.Equal(got.Best, want) || got.Retreats == 0 {
			t.Errorf("steps of %g kept the energy %v after %d retreats, and the lowest was %v", step, got.Energy, got.Retreats, lowest)
		}
	}
}

func TestAFitThatGoesNowhereSaysSo(t *testing.T) {
	job := jobOn(t, humps(300, 40), Options{Rounds: 30})
	job.Tuning.Step, job.Tuning.ReadoutStep = 1e-9, 1e-9
	if !outcomeOf(t, trainerOn(t, 1), job).Stalled {
		t.Error("the fit was not called stalled")
	}
}

func TestRoundsAllocateNothing(t *testing.T) {
	for _, method := range search.Methods {
		job := jobOn(t, humps(64, 200), Options{Method: method, Hidden: []int{20, 20, 12}, Jitter: "5%", Rounds: 100})
		job.Checks = 1
		trainer := trainerOn(t, 1)
		var early, late runtime.MemStats
		trainer.Progress = func(p Progress) {
			switch p.Rounds {
			case 30:
				runtime.ReadMemStats(&early)
			case 90:
				runtime.ReadMemStats(&late)
			}
		}
		// The runtime itself allocates now and then.
		if outcomeOf(t, trainer, job); late.Mallocs-early.Mallocs > 20 {
			t.Errorf("60 rounds of %s allocated %d times", method, late.Mallocs-early.Mallocs)
		}
	}
}
