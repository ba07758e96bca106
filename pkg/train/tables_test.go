package train

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/modeltest"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/score"
	"example.com/sounder/pkg/work"
)

// formula makes a row's targets from inputs that are uniform in [0, 1), which it may change.
type formula func(x []float32, random *noise.Stream) []float64

func (f formula) table(rows, inputs int, key noise.Key) *dataset.Set {
	random, x, y := key.Stream(), dataset.NewMatrix(rows, inputs), dataset.Matrix{Rows: rows}
	for i := range rows {
		for j := range inputs {
			x.Row(i)[j] = float32(random.Float64())
		}
		for _, v := range f(x.Row(i), &random) {
			y.Data = append(y.Data, float32(v))
		}
	}
	y.Cols = len(y.Data) / rows
	return dataset.NewSet(x, y)
}

func wave(x []float32) float64 { return math.Sin(5*float64(x[0])) + 2*float64(x[1]*x[1]) }

var exactWave formula = func(x []float32, _ *noise.Stream) []float64 { return []float64{wave(x)} }

func solveWith(ctx context.Context, trainer Trainer, threads int, data dataset.Source, options Options) (*Result, error) {
	p, err := Prepare(data, options)
	if err != nil {
		return nil, err
	}
	trainer.Threads = work.NewThreads(threads)
	defer trainer.Threads.Close()
	return trainer.Solve(ctx, p)
}

func solved(t *testing.T, data dataset.Source, options Options) *Result {
	t.Helper()
	result, err := solveWith(t.Context(), Trainer{}, 1, data, options)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func errorsOf(t *testing.T, m *model.Model, data dataset.Source) (rms []float64) {
	t.Helper()
	scores, err := score.Of(m, data)
	if err != nil {
		t.Fatal(err)
	}
	for _, target := range scores.Targets {
		rms = append(rms, *target.RMS)
	}
	return rms
}

func TestDefaultsSuitTablesOfEveryShape(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains ten models")
	}
	for name, c := range map[string]struct {
		rows, inputs int
		truth        formula
		// spoil, if set, changes the training rows. most bounds each target's error against the truth.
		spoil func(x, y []float32, random *noise.Stream)
		most  []float64
	}{
		"exact":       {400, 2, exactWave, nil, []float64{0.01}},
		"twenty rows": {20, 2, exactWave, nil, []float64{0.3}},
		"noisy":       {150, 2, exactWave, func(_, y []float32, r *noise.Stream) { y[0] += float32(0.5 * r.Normal()) }, []float64{0.25}},
		"idle inputs": {250, 40, exactWave, func(_, y []float32, r *noise.Stream) { y[0] += float32(0.1 * r.Normal()) }, []float64{0.25}},
		"pure noise": {300, 10, func([]float32, *noise.Stream) []float64 { return []float64{0} },
			func(_, y []float32, r *noise.Stream) { y[0] = float32(r.Normal()) }, []float64{0.25}},
		"wild inputs": {400, 2, exactWave, func(x, _ []float32, r *noise.Stream) {
			if r.IntN(100) == 0 {
				x[0] = 9999
			}
		}, []float64{0.06}},
		"wild targets": {400, 2, exactWave, func(_, y []float32, r *noise.Stream) {
			if r.IntN(25) == 0 {
				y[0] = -200
			}
		}, []float64{0.02}},
		"an input over six decades": {400, 2, func(x []float32, _ *noise.Stream) []float64 {
			defer func() { x[0] = float32(math.Pow(1e6, float64(x[0]))) }()
			return []float64{wave(x)}
		}, nil, []float64{0.04}},
		"linear in a skewed input": {200, 2, func(x []float32, r *noise.Stream) []float64 {
			x[0] = float32(math.Exp(r.Normal()))
			return []float64{float64(x[0] + x[1])}
		}, func(_, y []float32, r *noise.Stream) { y[0] += float32(0.1 * r.Normal()) }, []float64{0.05}},
		"units far apart": {400, 2, func(x []float32, _ *noise.Stream) []float64 {
			return []float64{1e6 * wave(x), 1e-6 * float64(x[0]*x[1])}
		},
			nil, []float64{2e4, 1e-8}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			data, random := c.truth.table(c.rows, c.inputs, 1), noise.Key(2).Stream()
			for i := 0; c.spoil != nil && i < c.rows; i++ {
				c.spoil(data.X.Row(i), data.Y.Row(i), &random)
			}
			result := solved(t, data, Options{})
			for j, rms := range errorsOf(t, result.Model, c.truth.table(1000, c.inputs, 3)) {
				if !(rms < c.most[j]) {
					t.Errorf("target %d has an error of %.3g, want under %g, with %v", j, rms, c.most[j], result.Model.Restraints)
				}
			}
			if result.Stalled != (name == "pure noise") || (result.Warnings != nil) != (name == "wild targets") {
				t.Errorf("stalled: %v, warnings: %q", result.Stalled, result.Warnings)
			}
		})
	}
}

func TestFarTargetsThatTheInputsExplainAreKept(t *testing.T) {
	var corner formula = func(x []float32, _ *noise.Stream) []float64 {
		if x[0] > 0.8 && x[1] > 0.8 {
			return []float64{100}
		}
		return []float64{wave(x)}
	}
	result := solved(t, corner.table(500, 2, 1), Options{})
	if got := result.Model.Predict(dataset.Matrix{Rows: 1, Cols: 2, Data: []float32{0.92, 0.92}}).Data[0]; got < 80 || result.Warnings != nil {
		t.Errorf("the corner is predicted as %v, with the warnings %q", got, result.Warnings)
	}
}

func TestAChosenNetworkOrLengthIsWhatIsTrained(t *testing.T) {
	data := exactWave.table(100, 2, 1)
	if nets := solved(t, data, Options{Hidden: []int{5}}).Model.Nets; len(nets) != 1 || !slices.Equal(nets[0].Hidden, []int{5}) {
		t.Errorf("--hidden 5 made %d networks, the first with %v", len(nets), nets[0].Hidden)
	}
	if r := solved(t, data, Options{Rounds: 37}); r.Rounds != 37 || len(r.Model.Nets) != 1 {
		t.Errorf("--rounds 37 took %d rounds for %d networks", r.Rounds, len(r.Model.Nets))
	}
	if nets := solved(t, data, Options{Effort: Quick, Committee: 3}).Model.Nets; len(nets) != 3 || slices.Equal(nets[0].Weights, nets[1].Weights) {
		t.Errorf("--committee 3 made %d networks, or two alike", len(nets))
	}
}

type groupedSet struct {
	*dataset.Set
	groups []int32
}

func (g groupedSet) Groups() []int32 { return g.groups }

// replicates has ten copies of each of 20 rows of noise, which only a leak could predict.
func replicates() groupedSet {
	once := formula(func(_ []float32, r *noise.Stream) []float64 { return []float64{r.Normal()} }).table(20, 6, 1)
	g := groupedSet{Set: dataset.NewSet(dataset.Matrix{Rows: 200, Cols: 6, Data: slices.Repeat(once.X.Data, 10)},
		dataset.Matrix{Rows: 200, Cols: 1, Data: slices.Repeat(once.Y.Data, 10)})}
	for row := range 200 {
		g.groups = append(g.groups, int32(row%20))
	}
	return g
}

func TestFoldsScoreEachRowOnceAndKeepGroupsWhole(t *testing.T) {
	data := replicates()
	data.Y.Data[7] = float32(math.NaN())
	options := Options{Folds: 4, Effort: Quick}
	loose, whole := solved(t, data.Set, options), solved(t, data, options)
	if loose.Folds.Rows != 199 || whole.Folds.Rows != 199 || loose.Folds.RMS > 0.3 || whole.Folds.RMS < 0.7 {
		t.Errorf("got %.2f on %d rows, and %.2f on %d in groups", loose.Folds.RMS, loose.Folds.Rows, whole.Folds.RMS, whole.Folds.Rows)
	}
	if !reflect.DeepEqual(whole.Model, solved(t, data, Options{Effort: Quick}).Model) {
		t.Error("--folds changed the model")
	}
	if _, err := Prepare(data, Options{Folds: 21}); !badinput.Is(err) {
		t.Errorf("21 folds of 20 groups gave %v", err)
	}
}

func TestTrialsKeepGroupsWhole(t *testing.T) {
	data := replicates()
	loose, whole := errorsOf(t, solved(t, data.Set, Options{}).Model, data)[0], errorsOf(t, solved(t, data, Options{}).Model, data)[0]
	if loose > 0.1 || whole < 0.3 {
		t.Errorf("the noise was fitted to %.2f, and to %.2f in groups", loose, whole)
	}
}

// shelf keeps checkpoints in memory.
type shelf struct{ sync.Map }

func (s *shelf) Load(job string) (*Checkpoint, error) {
	saved, _ := s.Map.Load(job)
	c, _ := saved.(*Checkpoint)
	return c, nil
}

func (s *shelf) Save(job string, c *Checkpoint) error {
	s.Store(job, c)
	return nil
}

func TestThreadsAndStopsDoNotChangeTheModel(t *testing.T) {
	data, options := exactWave.table(60, 2, 1), Options{Folds: 2, Seed: 5}
	data.Y.Data[3] = 500
	want := solved(t, data, options)
	for _, stopAt := range []int{want.Rounds / 3, want.Rounds - 50} {
		ctx, stop := context.WithCancel(t.Context())
		var seen atomic.Int64
		trainer := Trainer{Checkpoints: new(shelf), Progress: func(Progress) {
			if seen.Add(1) == int64(stopAt) {
				stop()
			}
		}}
		if _, err := solveWith(ctx, trainer, 3, data, options); !errors.Is(err, context.Canceled) {
			t.Fatalf("a stop at round %d gave %v", stopAt, err)
		}
		stop()
		got, err := solveWith(t.Context(), trainer, 2, data, options)
		if err != nil || !reflect.DeepEqual(got.Model, want.Model) || !reflect.DeepEqual(got.Folds, want.Folds) {
			t.Errorf("a stop at round %d changed the result: %v", stopAt, err)
		}
	}
}

func TestTrainingGoesOnFromAModel(t *testing.T) {
	test := exactWave.table(500, 2, 3)
	first := solved(t, exactWave.table(15, 2, 1), Options{}).Model
	before := errorsOf(t, first, test)[0]
	if after := errorsOf(t, solved(t, test, Options{From: first, Rounds: 1}).Model, test)[0]; after > before {
		t.Errorf("one more round took the error from %.3g to %.3g", before, after)
	}
	if after := errorsOf(t, solved(t, exactWave.table(300, 2, 2), Options{From: first}).Model, test)[0]; after > before/3 {
		t.Errorf("more rows took the error only from %.3g to %.3g", before, after)
	}
	if errorsOf(t, first, test)[0] != before {
		t.Error("the first model was changed")
	}
	if _, err := Prepare(exactWave.table(30, 3, 1), Options{From: first}); !badinput.Is(err) || !strings.Contains(err.Error(), "2 inputs") {
		t.Errorf("other columns gave %v", err)
	}
}

func TestAnAdoptedModelPredictsAsBefore(t *testing.T) {
	imported, x := modeltest.Plain(mlp.Tanh, 1, 9), modeltest.Rows(100)
	imported.Imported = true
	for i, v := range x.Data {
		if v != v {
			x.Data[i] = imported.Lowest[i%4]
		}
	}
	y := imported.Predict(x)
	adopted, err := Adopt(imported, dataset.NewSet(x, y))
	if err != nil || adopted.Imported {
		t.Fatalf("still a guess: %v", err)
	}
	modeltest.Agree(t, adopted, x, modeltest.Text(y))
}
