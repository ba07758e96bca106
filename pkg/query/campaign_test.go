package query

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

// quickPlan trains little, for tests of everything but learning.
func quickPlan(budget int) Plan {
	return Plan{Inputs: []Input{{"a", -2, 2}, {"b", -2, 2}}, Classify: true, Budget: budget, PerRound: 10, Members: 2, Penalty: new(0.03),
		Training: train.Options{Rounds: 40}, Calls: Calls{Retries: 1}}
}

func newTrainer(t testing.TB, threads int) *train.Trainer {
	trainer := &train.Trainer{Threads: work.NewThreads(threads)}
	t.Cleanup(trainer.Threads.Close)
	return trainer
}

func side(x []float64) float64 { return math.Ceil(math.Tanh(x[0]+x[1])/2) + 0 }

func oracleOf(answer func(ctx context.Context, x []float64) (float64, error)) Func {
	return Func{[]string{"y"}, func(ctx context.Context, x []float64) ([]float64, error) {
		y, err := answer(ctx, x)
		return []float64{y}, err
	}}
}

var halfPlane = oracleOf(func(_ context.Context, x []float64) (float64, error) { return side(x), nil })

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run(t *testing.T, plan Plan, oracle Oracle) (*Campaign, *model.Model, error) {
	c := must(New(plan, nil))
	m, err := c.Run(t.Context(), newTrainer(t, 1), oracle)
	return c, m, err
}

func TestQuestionsAreDistinctAndFindTheBoundary(t *testing.T) {
	for _, strategy := range Strategies {
		plan := quickPlan(62)
		plan.Strategy, plan.Start, plan.Training.Rounds = strategy, 20, 150
		plan.Inputs = append(plan.Inputs, Input{"fixed", 0.123456789, 0.123456789})
		c, _, err := run(t, plan, halfPlane)
		if err != nil || c.Spent != 62 || len(c.Labelled()) != 62 {
			t.Fatalf("%s: spent %d: %v", strategy, c.Spent, err)
		}
		near, seen := 0, map[[2]float64]bool{}
		for _, q := range c.Questions[20:] {
			if at := [2]float64(q.X); seen[at] || max(math.Abs(at[0]), math.Abs(at[1])) > 2 || q.X[2] != 0.123456789 {
				t.Errorf("%s asked %v", strategy, q.X)
			}
			if seen[[2]float64(q.X)] = true; math.Abs(q.X[0]+q.X[1]) < 0.6 {
				near++
			}
		}
		if near > 25 != (strategy != Random) {
			t.Errorf("%s asked %d of 42 near the boundary", strategy, near)
		}
	}
}

func TestTripletsStraddleTheLearntBoundary(t *testing.T) {
	plan := quickPlan(60)
	plan.Strategy, plan.PerRound, plan.Members, plan.Training.Rounds = Paper, 0, 0, 200
	c := must(New(plan, nil))
	var before *model.Model
	c.OnFit = func(fit Fit) {
		if fit.Round == 0 {
			before = c.committee.Model
		}
	}
	must(c.Run(t.Context(), newTrainer(t, 1), halfPlane))
	p := before.Predict(c.Data().X).Data[30:]
	for triplet := range slices.Chunk(p, 3) {
		if math.Abs(float64(triplet[0])-0.5) > 0.01 || triplet[1] < 0.55 || triplet[2] > 0.45 {
			t.Errorf("a triplet has the probabilities %v", triplet)
		}
	}
}

func TestFailuresAreRecordedAndTheCampaignGoesOn(t *testing.T) {
	for name, fail := range map[string]func(context.Context) (float64, error){
		"no licence": func(context.Context) (float64, error) { return 0, errors.New("no licence") },
		"time-out":   func(ctx context.Context) (float64, error) { <-ctx.Done(); return 0, ctx.Err() },
		"too large":  func(context.Context) (float64, error) { return strconv.ParseFloat("inf", 64) },
	} {
		plan := quickPlan(60)
		plan.Calls.Timeout, plan.Calls.Parallel = 20*time.Millisecond, 3
		var sent atomic.Int64
		plan.Calls.Batch = 1
		c, _, err := run(t, plan, oracleOf(func(ctx context.Context, x []float64) (float64, error) {
			if sent.Add(1); x[0] > 1.2 {
				return fail(ctx)
			}
			return side(x), nil
		}))
		s := c.Status()
		if err != nil || sent.Load() != 60 || s.Spent != 60 || s.Failed == 0 || s.Answered < 35 || !strings.Contains(s.LastError, name) {
			t.Errorf("%s: sent %d, %+v: %v", name, sent.Load(), s, err)
		}
	}
}

func TestARowIsNotBlamedForItsBatch(t *testing.T) {
	plan := quickPlan(70)
	plan.Start, plan.Calls.Batch = 20, 10
	c, _, _ := run(t, plan, oracleOf(func(_ context.Context, x []float64) (float64, error) {
		if x[0] > 1.5 {
			return 0, errors.New("crashed")
		}
		return side(x), nil
	}))
	for _, q := range c.Questions[:20] {
		if q.Dropped != (q.X[0] > 1.5) || q.Dropped == q.defined() {
			t.Errorf("got %+v", q)
		}
	}
}

func TestAUselessOracleStopsTheCampaignEarly(t *testing.T) {
	for printed, want := range map[string]string{
		"":           "is empty",
		"1\n":        "a header and then 1 row",
		"1\n1\n":     "must be a header",
		"y\nhot\n":   "--classify",
		"y,z\n1\n":   "too few cells",
		"y\n1\n2\n":  "a header and then 1 row",
		"a,b\n1,2\n": "which are inputs",
		"y\n\"\"\n":  "no value",
	} {
		plan := quickPlan(1000)
		plan.Classify, plan.Start, plan.Calls.Batch = false, 20, 1
		c, _, err := run(t, plan, Filter(func(context.Context, []byte) ([]byte, error) { return []byte(printed), nil }))
		if err == nil || badinput.Is(err) || !strings.Contains(err.Error(), want) || c.Spent > 20 {
			t.Errorf("%q: spent %d: %v", printed, c.Spent, err)
		}
	}
}

func TestRepliesAsProgramsPrintThem(t *testing.T) {
	for printed, want := range map[string][][]string{
		"y\n1.0\n\n2e0\n":                  {{"1"}, {""}, {"2"}},
		"y\r\n1\r\n2\r\n\r\n":              {{"1"}, {"2"}, {""}},
		"peak stress\n1\nnan\n3\n\n\n":     {{"1"}, {""}, {"3"}},
		"y,z\n1,\n,\n 3, red\n":            {{"1", ""}, {"", ""}, {"3", "red"}},
		"\ufeffy;z\n1,5;2\n2,5;3\n3,5;4\n": {{"1.5", "2"}, {"2.5", "3"}, {"3.5", "4"}},
	} {
		if reply, err := readReply([]byte(printed), 3); err != nil || !reflect.DeepEqual(reply.Rows, want) {
			t.Errorf("%q: got %v, %v", printed, reply, err)
		}
	}
}

func TestAWordAmongNumberedClassesIsAFailure(t *testing.T) {
	calls := 0
	plan := quickPlan(20)
	plan.Calls.Batch = 1
	c, m, err := run(t, plan, Filter(func(context.Context, []byte) ([]byte, error) {
		calls++
		return []byte("y\n" + []string{"ERROR", "0", "1.0"}[calls%3]), nil
	}))
	if err != nil || !slices.Equal(m.Schema.Targets[0].Levels, []string{"0", "1"}) || len(c.Labelled()) != 14 {
		t.Errorf("got %+v, %v", c.Status(), err)
	}
}

func TestALateClassAndUndefinedOutputs(t *testing.T) {
	calls := 0
	c, m, err := run(t, quickPlan(60), Func{[]string{"y", "never"}, func(_ context.Context, x []float64) ([]float64, error) {
		if calls++; calls > 30 && x[0] > 0 {
			return []float64{2, math.NaN()}, nil
		}
		return []float64{side(x), math.NaN()}, nil
	}})
	if err != nil || len(m.Schema.Targets[0].Levels) != 3 || m.Seen[3] != 0 || m.Validate() != nil {
		t.Errorf("got %+v, %v", c.Status(), err)
	}
}

func TestGivenRowsCostNothing(t *testing.T) {
	x, y := dataset.NewMatrix(30, 2), dataset.NewMatrix(30, 1)
	for i := range 30 {
		x.Row(i)[0], x.Row(i)[1], y.Data[i] = float32(i%6), float32(i/6)/10, float32(i%6*i)
	}
	plan := quickPlan(10)
	plan.Classify, plan.Inputs = false, []Input{{"x1", 0, 9}}
	c := must(New(plan, dataset.NewSet(x, y)))
	must(c.Run(t.Context(), newTrainer(t, 1), Func{[]string{"y1"}, halfPlane.Answer}))
	if s := c.Status(); s.Given != 30 || s.Spent != 10 || c.Plan.Start != 0 || !slices.Equal(c.Plan.Inputs, []Input{{"x1", 0, 9}, {"x2", 0, 0.4}}) {
		t.Errorf("got %+v, %+v", s, c.Plan)
	}
}

func TestStoppingBetweenRoundsChangesNothing(t *testing.T) {
	plan := quickPlan(50)
	plan.Penalty = nil
	whole, want, _ := run(t, plan, halfPlane)
	dir, c := t.TempDir(), must(New(plan, nil))
	if err := c.Keep(dir); err != nil {
		t.Fatal(err)
	}
	var got *model.Model
	for got == nil {
		ctx, stop := context.WithCancel(t.Context())
		c.OnFit = func(Fit) { stop() }
		got, _ = c.Run(ctx, newTrainer(t, 3), halfPlane)
		stop()
		c.Close()
		c = must(Open(dir))
	}
	c.Close()
	if !reflect.DeepEqual(c.Questions, whole.Questions) || !reflect.DeepEqual(got.Nets, want.Nets) {
		t.Error("the questions or the weights differ")
	}
}

func TestRehearsalSeesTheGain(t *testing.T) {
	plan := quickPlan(60)
	plan.Training.Rounds = 100
	c, m, _ := run(t, plan, halfPlane)
	if r := must(c.Rehearse(t.Context(), newTrainer(t, 1), m, 4)); !(0 < r.Queries && r.Queries < r.Random && r.Random < 0.15) {
		t.Errorf("got %+v", r)
	}
}

func TestBadPlansAreRefusedBeforeAnyQuestion(t *testing.T) {
	for want, spoil := range map[string]func(*Plan){
		"--budget":   func(p *Plan) { p.Budget = 0 },
		"--start":    func(p *Plan) { p.Start = 99 },
		"twice":      func(p *Plan) { p.Inputs[1].Name = "a" },
		"both ends":  func(p *Plan) { p.Inputs[1].High = math.Inf(1) },
		"too narrow": func(p *Plan) { p.Inputs[1] = Input{"b", 1e9, 1e9 + 1} },
		"--jitter":   func(p *Plan) { p.Training.Jitter = "c=1" },
		"--classify": func(p *Plan) { p.Strategy, p.Classify = Paper, false },
	} {
		plan := quickPlan(10)
		spoil(&plan)
		if _, err := New(plan, nil); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", want, err)
		}
	}
}
