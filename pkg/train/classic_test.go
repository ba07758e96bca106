package train_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

// sampled has x evenly spread over [-1, 1].
func sampled(rows int, f func(i int, x float64) float64) *dataset.Set {
	set := dataset.NewSet(dataset.NewMatrix(rows, 1), dataset.NewMatrix(rows, 1))
	for i := range rows {
		x := 2*float64(i)/float64(rows-1) - 1
		set.X.Data[i], set.Y.Data[i] = float32(x), float32(f(i, x))
	}
	return set
}

func ripple(rows int) *dataset.Set {
	return sampled(rows, func(_ int, x float64) float64 { return math.Sin(4 * x) })
}

func mustTrain(t *testing.T, data dataset.Source, o train.Options) *model.Model {
	t.Helper()
	m, err := train.Train(t.Context(), data, o)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func rmsMiss(m *model.Model, data *dataset.Set) (rms float64) {
	for i, output := range m.Predict(data.X).Data {
		miss := float64(output - data.Y.Data[i])
		rms += miss * miss / float64(data.Len())
	}
	return math.Sqrt(rms)
}

func TestClassicLearnsACurve(t *testing.T) {
	data := ripple(200)
	if rms := rmsMiss(mustTrain(t, data, train.Options{Method: search.Classic, Hidden: []int{12, 12}}), data); rms > 0.02 {
		t.Fatalf("the RMS miss is %v", rms)
	}
}

// oneCheckpoint keeps a copy of the last checkpoint.
type oneCheckpoint struct{ saved *train.Checkpoint }

func (o *oneCheckpoint) Load(string) (*train.Checkpoint, error) { return o.saved, nil }

func (o *oneCheckpoint) Save(_ string, c *train.Checkpoint) error {
	o.saved = new(*c)
	return nil
}

func TestClassicGivesTheSameBytesOnAnyThreadsAndAfterAStop(t *testing.T) {
	for _, o := range []train.Options{{Jitter: "0.1"}, {Bits: 4, Arithmetic: mlp.Arithmetic{Noise: 0.1}}, {Loss: energy.Worst}} {
		o.Method, o.Hidden, o.Rounds = search.Classic, []int{6, 5}, 60
		p, err := train.Prepare(ripple(1200), o)
		if err != nil {
			t.Fatal(err)
		}
		solve := func(ctx context.Context, trainer train.Trainer, threads int) ([]float32, error) {
			trainer.Threads = work.NewThreads(threads)
			defer trainer.Threads.Close()
			result, err := trainer.Solve(ctx, p)
			if err != nil {
				return nil, err
			}
			return result.Model.Nets[0].Weights, nil
		}
		want, err := solve(t.Context(), train.Trainer{}, 1)
		if err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		kept := new(oneCheckpoint)
		_, err = solve(ctx, train.Trainer{Checkpoints: kept, Progress: func(p train.Progress) {
			if p.Rounds == 40 {
				stop()
			}
		}}, 2)
		if stop(); !errors.Is(err, context.Canceled) || kept.saved == nil {
			t.Fatalf("the run did not stop and save: %v", err)
		}
		if got, err := solve(t.Context(), train.Trainer{Checkpoints: kept}, 3); !slices.Equal(got, want) {
			t.Errorf("%+v: the weights differ (%v)", o, err)
		}
	}
}

func TestClassicFindsTheRidgeSolution(t *testing.T) {
	p, err := train.Prepare(sampled(64, func(_ int, x float64) float64 { return x }), train.Options{Method: search.Classic, Hidden: []int{}})
	if err != nil {
		t.Fatal(err)
	}
	blocks, err := p.Blocks(t.Context(), p.Data, p.Rows, nil)
	if err != nil {
		t.Fatal(err)
	}
	job, trainer := p.Job("ridge", blocks), train.Trainer{Threads: work.NewThreads(1)}
	defer trainer.Threads.Close()
	job.Tuning.L2 = 3
	if outcome, err := trainer.Fit(t.Context(), job); err != nil || math.Abs(float64(outcome.Best[0])-0.25) > 0.005 {
		t.Fatalf("want the weight 1/(1+3), got %v, %v", outcome.Best[0], err)
	}
}

// pinball is least at the 90th percentile, in the data's units.
type pinball struct{}

func (pinball) Energy(outputs, targets []float32) float32 {
	return max(0.9*(targets[0]-outputs[0]), 0.1*(outputs[0]-targets[0]))
}

type slopedPinball struct{ pinball }

func (slopedPinball) Slopes(dst, outputs, targets []float32) {
	if dst[0] = 0.1; outputs[0] < targets[0] {
		dst[0] = -0.9
	}
}

var blindQuantile, slopedQuantile = energy.Register("quantile", pinball{}), energy.Register("sloped quantile", slopedPinball{})

// The targets are 100 u^3 for an even u in [0, 1], whatever the input, so each loss has its own best constant.
func TestEachLossFindsItsOwnCentre(t *testing.T) {
	data := sampled(402, func(i int, _ float64) float64 { return 100 * math.Pow(float64(i/2)/200, 3) })
	for i := range data.X.Data {
		data.X.Data[i] = float32(i % 2)
	}
	for loss, want := range map[energy.Loss]float64{
		energy.Squared: 25, energy.Absolute: 12.5, energy.Huber: 12.7, energy.Worst: 50, blindQuantile: 72.9, slopedQuantile: 72.9,
	} {
		for _, method := range search.Methods {
			m, err := train.Train(t.Context(), data, train.Options{Method: method, Loss: loss, Hidden: []int{}, Rounds: 1000})
			if !loss.Sloped() && method != search.Classic {
				if !badinput.Is(err) || !strings.Contains(err.Error(), "--method classic") {
					t.Errorf("%s on %s: got %v", method, loss, err)
				}
			} else if err != nil {
				t.Error(err)
			} else if got := m.Predict(data.X).Data[0]; math.Abs(float64(got)-want) > 2 {
				t.Errorf("%s on %s predicts %v, want %v", method, loss, got, want)
			}
		}
	}
}

// A few far-off rows drag the boundary of cross-entropy, and leave that of the count where it belongs.
func TestCountingMistakesIgnoresFarOffRows(t *testing.T) {
	data := sampled(400, func(i int, x float64) float64 { return map[bool]float64{true: 1}[x > 0.4 || i < 24] })
	data.Columns.Targets[0].Levels = []string{"no", "yes"}
	wrong := func(loss energy.Loss) (count int) {
		for i, chance := range mustTrain(t, data, train.Options{Method: search.Classic, Loss: loss, Hidden: []int{}}).Predict(data.X).Data {
			if (chance > 0.5) != (data.Y.Data[i] == 1) {
				count++
			}
		}
		return count
	}
	if counted, smooth := wrong(energy.Misclassified), wrong(energy.CrossEntropy); counted != 24 || smooth <= 30 {
		t.Fatalf("%d rows are wrong when counted, and %d on cross-entropy; 24 is the least", counted, smooth)
	}
}

func TestThresholdUnitsLearn(t *testing.T) {
	data := ripple(300)
	for _, method := range search.Methods {
		m, err := train.Train(t.Context(), data, train.Options{Method: method, Activation: mlp.Threshold, Hidden: []int{24, 24}, Rounds: 900})
		if method == search.Backprop {
			if !badinput.Is(err) || !strings.Contains(err.Error(), "guided or classic") {
				t.Errorf("backpropagation gave %v", err)
			}
		} else if err != nil {
			t.Error(err)
		} else if rms := rmsMiss(m, data); rms > 0.25 {
			t.Errorf("%s has an RMS miss of %v", method, rms)
		}
	}
}

func TestTrainingThroughRoundingBeatsRounding(t *testing.T) {
	data := ripple(500)
	float := mustTrain(t, data, train.Options{Hidden: []int{16, 16}, Rounds: 600})
	exact := rmsMiss(float, data)
	for _, method := range []search.Method{search.Guided, search.Classic} {
		m := mustTrain(t, data, train.Options{From: float, Method: method, Bits: 4, Rounds: 600})
		through := rmsMiss(m, data)
		net, saved := m.Nets[0], slices.Clone(m.Nets[0].Weights)
		if mlp.NewRounder(&net.Shape).Round(saved); !slices.Equal(saved, net.Weights) {
			t.Errorf("%s saved weights that are not rounded", method)
		}
		copy(net.Weights, float.Nets[0].Weights)
		mlp.NewRounder(&net.Shape).Round(net.Weights)
		if rounded := rmsMiss(m, data); through > (exact+rounded)/2 {
			t.Errorf("%s has %v; the float network has %v, and %v once rounded", method, through, exact, rounded)
		}
	}
}

// lucky reports a far too low energy for the second check of a fit.
type lucky struct {
	*work.Threads
	work.Session
	last   *work.Task
	checks int
}

func (l *lucky) Open(ctx context.Context, fit *work.Fit) (_ work.Session, err error) {
	l.Session, err = l.Threads.Open(ctx, fit)
	return l, err
}

func (l *lucky) Close() { l.Session.Close() }

func (l *lucky) Submit(task *work.Task) {
	l.last = task
	l.Session.Submit(task)
}

func (l *lucky) Collect(ctx context.Context) (work.Sums, error) {
	sums, err := l.Session.Collect(ctx)
	if l.last.Kind == work.Score {
		if l.checks++; l.checks == 2 {
			sums[0] = 0
		}
	}
	return sums, err
}

func TestALuckyDrawIsNotKeptForEver(t *testing.T) {
	p, err := train.Prepare(ripple(200), train.Options{Method: search.Classic, Hidden: []int{8}, Rounds: 200, Arithmetic: mlp.Arithmetic{Noise: 0.05}})
	if err != nil {
		t.Fatal(err)
	}
	blocks, err := p.Blocks(t.Context(), p.Data, p.Rows, nil)
	if err != nil {
		t.Fatal(err)
	}
	threads := work.NewThreads(1)
	defer threads.Close()
	job := p.Job("noisy", blocks)
	outcome, err := (&train.Trainer{Threads: threads, Evaluator: &lucky{Threads: threads}}).Fit(t.Context(), job)
	if err != nil || outcome.Energy == 0 || outcome.BestRound <= 20 {
		t.Fatalf("kept round %d with energy %v (%v)", outcome.BestRound, outcome.Energy, err)
	}
}
