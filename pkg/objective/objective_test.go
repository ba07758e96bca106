package objective

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/modeltest"
	"example.com/sounder/pkg/internal/reference"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/train"
)

// chip runs a request with a gain and an offset in each unit, which are the same at every call.
func chip(line []byte, spread float64) (outputs []Row, miss float64) {
	var r Request
	if err := json.Unmarshal(line, &r); err != nil {
		panic(err)
	}
	shape, faults := mlp.Shape{Inputs: len(r.Inputs[0]), Activation: r.Activation, Heads: r.Heads}, rand.New(rand.NewPCG(1, 2))
	for _, layer := range r.Layers[:len(r.Layers)-1] {
		shape.Hidden = append(shape.Hidden, len(layer.Biases))
	}
	net := mlp.New(shape)
	for l, layer := range r.Layers {
		for j := range layer.Biases {
			gain := float32(1 + spread*faults.NormFloat64())
			for _, row := range layer.Weights {
				row[j] *= gain
			}
			layer.Biases[j] += float32(spread * faults.NormFloat64())
		}
		net.Unpack(l, slices.Concat(append(layer.Weights, layer.Biases)...))
	}
	for i, x := range r.Inputs {
		row := Row{float32(reference.Logits(net, reference.Widen(x))[0])}
		r.Heads.Squash(row)
		outputs, miss = append(outputs, row), miss+math.Pow(float64(row[0]-r.Targets[i][0]), 2)/float64(len(r.Inputs))
	}
	return outputs, miss
}

// TestMain serves as the program when asked to. Each process fails in its own way at its seventh request.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "chip" {
		os.Exit(m.Run())
	}
	lines := bufio.NewScanner(os.Stdin)
	lines.Buffer(nil, 1<<24)
	for count := 1; lines.Scan(); count++ {
		switch fault := os.Args[2]; {
		case count%7 != 0:
			outputs, _ := chip(lines.Bytes(), 0.1)
			_ = json.NewEncoder(os.Stdout).Encode(Reply{Outputs: outputs})
		case fault == "crash":
			panic("overheated")
		case fault == "hang":
			time.Sleep(time.Minute)
		case fault == "chatter":
			fmt.Print("warming up\n{\"energy\": -1}\n")
		default:
			fmt.Println(`{"energy": NaN}`)
		}
	}
}

// answering is a Caller with several slots.
type answering func(request []byte) Reply

func (a answering) Call(_ context.Context, _ string, request []byte) ([]byte, error) {
	return json.Marshal(a(request))
}

func (answering) Slots(string) int { return 2 }

func hill(classes bool) *dataset.Set {
	set, rng := dataset.NewSet(dataset.NewMatrix(160, 2), dataset.NewMatrix(160, 1)), rand.New(rand.NewPCG(3, 4))
	for i := range set.Len() {
		x, y := 4*rng.Float64()-2, 4*rng.Float64()-2
		set.X.Row(i)[0], set.X.Row(i)[1], set.Y.Data[i] = float32(x), float32(y), float32(math.Exp(-(x*x+y*y)/2))
		if classes {
			set.Y.Data[i], set.Columns.Targets[0].Levels = float32(math.Round(float64(set.Y.Data[i]))), []string{"low", "high"}
		}
	}
	return set
}

func problem(t *testing.T, data *dataset.Set, o train.Options) *train.Problem {
	t.Helper()
	var err error
	if o.From, err = train.Train(t.Context(), data, train.Options{Hidden: []int{8, 8}, Rounds: 400}); err != nil {
		t.Fatal(err)
	}
	p, err := train.Prepare(data, o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func tune(t *testing.T, tuner Tuner, p *train.Problem) *Result {
	t.Helper()
	if tuner.Trainer == nil {
		tuner.Trainer = new(train.Trainer)
	}
	result, err := tuner.Tune(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// missOn runs a model on a chip, apart from the tuner.
func missOn(m *model.Model, data *dataset.Set, spread float64) float64 {
	var inputs, targets []Row
	for i := range data.Len() {
		inputs, targets = append(inputs, make(Row, 2)), append(targets, make(Row, 1))
		m.Inputs.Standardiser().Inputs(inputs[i], data.X.Row(i))
		m.Outputs.Standardiser().Targets(targets[i], data.Y.Row(i))
	}
	_, miss := chip(encode(m.Nets[0], encodePatterns(inputs, targets)), spread)
	return miss
}

func requireRecovery(t *testing.T, p *train.Problem, result *Result, spread float64) {
	t.Helper()
	data := p.Data.(*dataset.Set)
	exact, faulty, tuned := missOn(p.Options.From, data, 0), missOn(p.Options.From, data, spread), missOn(result.Model, data, spread)
	if faulty < 1.5*exact || faulty-tuned < 0.8*(faulty-exact) {
		t.Errorf("the chip takes the miss from %.3g to %.3g, and %d evaluations leave %.3g", exact, faulty, result.Evaluations, tuned)
	}
}

func TestTuningUndoesGainsAndOffsets(t *testing.T) {
	var calls atomic.Uint64
	for name, c := range map[string]struct {
		classes bool
		options train.Options
		reply   func(outputs []Row, miss float64) Reply
	}{
		"outputs":    {false, train.Options{Rounds: 6}, func(o []Row, _ float64) Reply { return Reply{Outputs: o} }},
		"classes":    {true, train.Options{Rounds: 25}, func(o []Row, _ float64) Reply { return Reply{Outputs: o} }},
		"worst case": {false, train.Options{Rounds: 15, Loss: energy.Worst}, func(o []Row, _ float64) Reply { return Reply{Outputs: o} }},
		"own units":  {false, train.Options{Rounds: 8}, func(_ []Row, e float64) Reply { return Reply{Energy: new(1e4*e - 1e6)} }},
		"8 bits":     {false, train.Options{Rounds: 8, Bits: 8}, func(_ []Row, e float64) Reply { return Reply{Energy: &e} }},
		"noise": {false, train.Options{Rounds: 15}, func(_ []Row, e float64) Reply {
			return Reply{Energy: new(e * (1 + 0.05*rand.New(rand.NewPCG(calls.Add(1), 0)).NormFloat64()))}
		}},
	} {
		t.Run(name, func(t *testing.T) {
			p := problem(t, hill(c.classes), c.options)
			requireRecovery(t, p, tune(t, Tuner{Caller: answering(func(line []byte) Reply { return c.reply(chip(line, 0.2)) })}, p), 0.2)
		})
	}
}

func TestAFailureCostsOneCandidate(t *testing.T) {
	p := problem(t, hill(false), train.Options{Rounds: 2})
	for fault, want := range map[string]string{"crash": "overheated", "hang": "no answer in", "chatter": "warming up", "nan": "no number"} {
		if fault == "hang" && testing.Short() {
			continue
		}
		program := &Program{Command: fmt.Sprintf(`"%s" chip %s`, os.Args[0], fault)}
		var told []error
		result := tune(t, Tuner{Caller: program, Failed: func(err error) { told = append(told, err) }}, p)
		program.Close()
		if result.Failures != result.Evaluations/7 || len(told) != result.Failures || !strings.Contains(told[0].Error(), want) {
			t.Errorf("%s: %d of %d evaluations failed: %v", fault, result.Failures, result.Evaluations, told)
		}
		if result.After > result.Before/2 || result.After < 0 {
			t.Errorf("%s: the energy went from %v to %v", fault, result.Before, result.After)
		}
	}
}

func TestAProgramThatNeverAnswersEndsTheRun(t *testing.T) {
	program := &Program{Command: "echo no such port >&2 && exit 3"}
	_, err := (&Tuner{Trainer: new(train.Trainer), Caller: program}).Tune(t.Context(), problem(t, hill(false), train.Options{}))
	if err == nil || !strings.Contains(err.Error(), "no such port") {
		t.Fatalf("got %v", err)
	}
}

func TestWeightsStayIfNothingIsBetter(t *testing.T) {
	p := problem(t, hill(false), train.Options{})
	result := tune(t, Tuner{Caller: answering(func([]byte) Reply { return Reply{Energy: new(1.)} })}, p)
	if !result.Stalled || result.Rounds != patience || !slices.Equal(result.Model.Nets[0].Weights, p.Options.From.Nets[0].Weights) {
		t.Fatalf("got %+v", result)
	}
}

type oneCheckpoint struct{ saved *train.Checkpoint }

func (o *oneCheckpoint) Load(string) (*train.Checkpoint, error) { return o.saved, nil }

func (o *oneCheckpoint) Save(_ string, c *train.Checkpoint) error {
	o.saved = c
	return nil
}

func TestAStoppedRunGoesOn(t *testing.T) {
	p, rounds := problem(t, hill(false), train.Options{Rounds: 7}), 0
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	tuner := Tuner{Caller: answering(func(line []byte) Reply { outputs, _ := chip(line, 0.2); return Reply{Outputs: outputs} }),
		Trainer: &train.Trainer{Checkpoints: new(oneCheckpoint), Progress: func(p train.Progress) {
			if rounds++; p.Rounds == 6 {
				stop()
			}
		}}}
	if _, err := tuner.Tune(ctx, p); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if requireRecovery(t, p, tune(t, tuner, p), 0.2); rounds != 7 {
		t.Fatalf("ran %d rounds in all", rounds)
	}
}

func FuzzReply(f *testing.F) {
	for _, seed := range []string{`{"outputs": [[1, null], [NaN, -2e3]]}`, `{"energy": 0.5}`, `{"outputs": [1, 2]}`, `{"outputs": [[[1], "2"], null]}`, `{"error": "hot"}`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, line []byte) {
		reply, err := decode(line, 2, 2)
		if err == nil && reply.Energy == nil && len(slices.Concat(reply.Outputs...)) != 4 {
			t.Fatalf("accepted %q as %v", line, reply)
		}
	})
}

func TestThePythonExampleSpeaksTheProtocol(t *testing.T) {
	python := cmp.Or(os.Getenv("SOUNDER_PYTHON"), "python3")
	modeltest.Need(t, "Python with NumPy, as SOUNDER_PYTHON", python, "-c", "import numpy")
	p := problem(t, hill(true), train.Options{Rounds: 8, Loss: energy.Squared})
	for _, flags := range []string{"--spread 0", "--spread 0 --energy", "--spread 0.3"} {
		program := &Program{Command: fmt.Sprintf(`"%s" ../../examples/device.py %s`, python, flags)}
		result := tune(t, Tuner{Caller: program}, p)
		program.Close()
		exact := missOn(p.Options.From, hill(true), 0)
		if faulty := flags == "--spread 0.3"; faulty && result.After > result.Before/2 || !faulty && math.Abs(result.Before/exact-1) > 1e-3 {
			t.Errorf("%s: the energy went from %v to %v, and the exact network has %v", flags, result.Before, result.After, exact)
		}
	}
}
