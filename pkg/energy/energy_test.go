package energy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/internal/reference"
	"example.com/sounder/pkg/mlp"
)

// quartic is a custom loss, in the data's units.
type quartic struct{}

func (quartic) Energy(outputs, targets []float32) (total float32) {
	for i, target := range targets {
		if Active(target) {
			total += float32(math.Pow(float64(outputs[i]-target), 4))
		}
	}
	return total
}

func (quartic) Slopes(dst, outputs, targets []float32) {
	for i, target := range targets {
		dst[i] = float32(4 * math.Pow(float64(outputs[i]-target), 3))
	}
}

var (
	quarticLoss = Register("quartic", quartic{})
	blindLoss   = Register("blind", struct{ Custom }{quartic{}})

	numbers = mlp.Heads{{Link: mlp.Linear, Size: 5}}
	classes = mlp.Heads{{Link: mlp.Softmax, Size: 3}, {Link: mlp.Logistic, Size: 2}}
	mixed   = mlp.Heads{{Link: mlp.Logistic, Size: 1}, {Link: mlp.Linear, Size: 1}, {Link: mlp.Softmax, Size: 3}}
	units   = &Units{Centre: []float32{3, -1, 0, 0, 0}, Spread: []float32{0.5, 0.7, 1, 1, 0.3}}
)

func slowOutputs(heads mlp.Heads, logits []float64) (outputs []float64) {
	for _, head := range heads {
		own, total := logits[len(outputs):][:head.Size], 0.
		for _, u := range own {
			total += math.Exp(u)
		}
		for _, u := range own {
			outputs = append(outputs, map[mlp.Link]float64{mlp.Linear: u, mlp.Logistic: 1 / (1 + math.Exp(-u)), mlp.Softmax: math.Exp(u) / total}[head.Link])
		}
	}
	return outputs
}

// slowLoss states each loss as its documentation does.
func slowLoss(loss Loss, heads mlp.Heads, logits, targets []float64) (total float64) {
	outputs, first := slowOutputs(heads, logits), 0
	for _, head := range heads {
		for i := first; i < first+head.Size; i++ {
			p, t := outputs[i], targets[i]
			switch miss := math.Abs(p - t); {
			case math.IsNaN(t):
			case loss == CrossEntropy && head.Link == mlp.Logistic:
				total -= t*math.Log(p) + (1-t)*math.Log(1-p)
			case loss == CrossEntropy && head.Link == mlp.Softmax:
				total -= t * math.Log(p)
			case loss == Absolute:
				total += miss
			case loss == Huber && miss > HuberKnee:
				total += HuberKnee * (2*miss - HuberKnee)
			case loss == Worst:
				total = max(total, miss)
			case loss == Misclassified && head.Link == mlp.Logistic:
				total += math.Round(miss)
			case loss == Misclassified:
				if t == 1 && p < slices.Max(outputs[first:first+head.Size]) {
					total += float64(head.Size)
				}
			case loss.Custom():
				total += math.Pow(miss*float64(units.Spread[i]), 4)
			default:
				total += miss * miss
			}
		}
		first += head.Size
	}
	return total
}

// slowPair takes the logits at x + Gap z, followed by those at x - Gap z.
func slowPair(loss Loss, heads mlp.Heads, both, targets []float64) float64 {
	up, down := both[:len(targets)], both[len(targets):]
	mean, high, low, total := make([]float64, len(up)), slowOutputs(heads, up), slowOutputs(heads, down), 0.
	for i, t := range targets {
		if mean[i] = (up[i] + down[i]) / 2; !math.IsNaN(t) {
			total += (high[i] - low[i]) * (high[i] - low[i]) / (4 * Gap * Gap)
		}
	}
	return total + slowLoss(loss, heads, mean, targets)
}

// block is random patterns, with the logits of two copies of each.
type block struct {
	logits, targets mlp.Matrix
	weights         PerPattern
}

func newBlock(heads mlp.Heads, rng *rand.Rand) *block {
	b := &block{logits: kernel.NewMatrix(10, 48), targets: kernel.NewMatrix(5, kernel.Group)}
	for i := range b.logits.Data {
		b.logits.Data[i] = float32(rng.NormFloat64())
	}
	for j := range kernel.Group - 1 {
		b.weights[j] = float32(0.5 + rng.Float64())
		first := 0
		for _, head := range heads {
			class, missing := rng.IntN(head.Size), rng.IntN(4) == 0
			for i := range head.Size {
				t := &b.targets.Row(first + i)[j]
				switch {
				case missing || head.Link != mlp.Softmax && rng.IntN(6) == 0:
					*t = float32(math.NaN())
				case head.Link == mlp.Linear:
					*t = b.logits.Row(first + i)[j] + float32(0.2*rng.NormFloat64())
				case i == class:
					*t = 1
				}
			}
			first += head.Size
		}
	}
	return b
}

func column(m mlp.Matrix, j int) []float64 {
	values := make([]float32, m.Rows)
	gather(values, m.Data[j:], m.Stride)
	return reference.Widen(values)
}

func near(got float32, want float64) bool {
	return math.Abs(float64(got)-want) <= 2e-5*(1+math.Abs(want))
}

func eachEnergy(t *testing.T, test func(t *testing.T, m *Meter, b *block)) {
	defer kernel.Use(kernel.Current())
	for _, path := range kernel.Paths() {
		kernel.Use(path)
		for _, loss := range append(slices.Clone(Losses), quarticLoss, blindLoss) {
			for i, heads := range []mlp.Heads{numbers, classes, mixed} {
				if loss.Validate(heads) == nil {
					t.Run(fmt.Sprint(path, " ", loss, heads), func(t *testing.T) {
						test(t, NewMeter(Spec{Loss: loss, Units: units}, &mlp.Shape{Heads: heads}), newBlock(heads, rand.New(rand.NewPCG(1, uint64(i)))))
					})
				}
			}
		}
	}
}

// agree requires measure to give slow's energy for each pattern, and to leave half of its derivative in logits.
func agree(t *testing.T, m *Meter, b *block, logits mlp.Matrix, slow func(Loss, mlp.Heads, []float64, []float64) float64, measure func(*PerPattern)) {
	var before [kernel.Group][]float64
	for j := range before {
		before[j] = column(logits, j)
	}
	var energies PerPattern
	measure(&energies)
	for j, u := range before {
		weight := float64(b.weights[j])
		if m.loss == Worst {
			weight = math.Ceil(weight / 2)
		}
		energy := func(i int, shift float64) float64 {
			moved := slices.Clone(u)
			moved[i] += shift
			return weight * slow(m.loss, m.heads, moved, column(b.targets, j))
		}
		if !near(energies[j], energy(0, 0)) {
			t.Fatalf("pattern %d has energy %v, want %v", j, energies[j], energy(0, 0))
		}
		for i := 0; m.loss.Sloped() && i < len(u); i++ {
			if got, want := logits.Row(i)[j], (energy(i, 1e-6)-energy(i, -1e-6))/4e-6; !near(got, want) {
				t.Fatalf("logit %d of pattern %d has half slope %v, want %v", i, j, got, want)
			}
		}
	}
}

func TestBlocksAgreeWithTheReferenceAndItsDifferences(t *testing.T) {
	eachEnergy(t, func(t *testing.T, m *Meter, b *block) {
		logits := b.logits.Slice(0, 5).Columns(0, kernel.Group)
		agree(t, m, b, logits, slowLoss, func(energies *PerPattern) { m.Residual(logits, b.targets.Data, &b.weights, energies) })
	})
}

func TestSinglePatternsAgreeToo(t *testing.T) {
	eachEnergy(t, func(t *testing.T, m *Meter, b *block) {
		logits := b.logits.Slice(0, 5).Columns(0, kernel.Group)
		agree(t, m, b, logits, slowLoss, func(energies *PerPattern) { m.byPattern(logits, b.targets.Data, &b.weights, energies) })
	})
}

func TestJitteredPairsAgreeToo(t *testing.T) {
	eachEnergy(t, func(t *testing.T, m *Meter, b *block) {
		if both := b.logits.Columns(0, kernel.Group); m.loss != Worst && m.loss != Misclassified {
			agree(t, m, b, both, slowPair, func(energies *PerPattern) {
				m.PairResidual(both.Slice(0, 5), both.Slice(5, 5), b.targets.Data, &b.weights, energies)
			})
		}
	})
}

func TestEachOutputHasItsOwnTerm(t *testing.T) {
	eachEnergy(t, func(t *testing.T, m *Meter, b *block) {
		if !m.Piecewise() {
			return
		}
		both, terms := b.logits.Columns(0, kernel.Group), kernel.NewMatrix(5, kernel.Group)
		m.PairByOutput(both.Slice(0, 5), both.Slice(5, 5), b.targets.Data, &b.weights, terms)
		for j, weight := range b.weights {
			u, targets := column(both, j), column(b.targets, j)
			for i := range targets {
				want := float64(weight) * slowPair(m.loss, mlp.Heads{{Link: mlp.Linear, Size: 1}}, []float64{u[i], u[5+i]}, targets[i:i+1])
				if !near(terms.Row(i)[j], want) {
					t.Fatalf("output %d of pattern %d has %v, want %v", i, j, terms.Row(i)[j], want)
				}
			}
		}
	})
}

func TestNaNLogitsNeverLookGood(t *testing.T) {
	eachEnergy(t, func(t *testing.T, m *Meter, b *block) {
		logits := b.logits.Slice(0, 5).Columns(0, kernel.Group)
		for i := range b.logits.Data {
			b.logits.Data[i] = float32(math.NaN())
		}
		var energies PerPattern
		if m.Residual(logits, b.targets.Data, &b.weights, &energies); Active(slices.Max(energies[:])) {
			t.Fatalf("got %v", energies)
		}
	})
}

func TestCrossEntropySurvivesConfidentMistakes(t *testing.T) {
	logits, targets := kernel.NewMatrix(5, kernel.Group), kernel.NewMatrix(5, kernel.Group)
	for i, u := range []float32{500, -500, 0, -300, 200} {
		logits.Row(i)[0] = u
	}
	targets.Row(1)[0], targets.Row(3)[0] = 1, 1
	var energies PerPattern
	NewMeter(Spec{Loss: CrossEntropy}, &mlp.Shape{Heads: classes}).Residual(logits, targets.Data, &PerPattern{1}, &energies)
	if !near(energies[0], 1000+300+200) {
		t.Fatalf("got %v", energies[0])
	}
}

func TestSenselessEnergiesAreRefused(t *testing.T) {
	jitter := &Jitter{Deviations: []float32{1}}
	for want, spec := range map[string]Spec{
		"energy.Register": {Loss: "unheard"},
		"--classify":      {Loss: Misclassified},
		"is a variance":   {Loss: Worst, Jitter: jitter},
		"is for 2 inputs": {Loss: Squared, Jitter: &Jitter{Deviations: []float32{1, 1}}},
		"not for 5":       {Loss: quarticLoss, Units: &Units{}},
	} {
		if err := spec.Validate(&mlp.Shape{Inputs: 1, Heads: numbers}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v: got %v, want %q", spec, err, want)
		}
	}
}

func BenchmarkResidual(b *testing.B) {
	for _, loss := range []Loss{Squared, CrossEntropy, Huber} {
		for _, heads := range []mlp.Heads{numbers, classes} {
			b.Run(fmt.Sprint(loss, heads), func(b *testing.B) {
				m, block := NewMeter(Spec{Loss: loss}, &mlp.Shape{Heads: heads}), newBlock(heads, rand.New(rand.NewPCG(1, 1)))
				logits := kernel.NewMatrix(5, kernel.Group)
				for b.Loop() {
					copyRows(logits, block.logits.Slice(0, 5))
					m.Residual(logits, block.targets.Data, &block.weights, new(PerPattern))
				}
			})
		}
	}
}
