package objective

import (
	"errors"
	"math"
	"slices"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
)

// A request holds at most this many patterns, and this many of their inputs and targets, but never less than a block.
const maxPatterns, maxCells = 2048, 200_000

// sample is the patterns that one round's candidates are all tried on.
type sample struct {
	inputs, targets []Row
	weights         []float32
	mass            float64
	encoded         []byte
}

// mostBlocks is how many of the fit's blocks one request can hold.
func mostBlocks(fit *work.Fit) int {
	return min(fit.Train.Len(), maxPatterns/shard.Rows, max(maxCells/fit.Layout().Len(), 1))
}

// newSample takes count blocks from first on, going round at the end.
func newSample(fit *work.Fit, first, count int) (*sample, error) {
	s, layout := new(sample), fit.Layout()
	scratch := work.Floats(layout.Len())
	for b := range count {
		block, err := fit.Train.Block((first+b)%fit.Train.Len(), scratch)
		if err != nil {
			return nil, err
		}
		rows := kernel.NewMatrix(shard.Rows, layout.Inputs+layout.Outputs)
		kernel.Transpose(rows, kernel.View(block, rows.Cols, shard.Rows))
		for j, weight := range block.Weights() {
			if row := rows.Row(j); weight > 0 {
				s.inputs, s.targets = append(s.inputs, row[:layout.Inputs]), append(s.targets, row[layout.Inputs:])
				s.weights, s.mass = append(s.weights, weight), s.mass+float64(block.Masses()[j])
			}
		}
	}
	s.encoded = encodePatterns(s.inputs, s.targets)
	return s, nil
}

// measure returns the energy of the program's outputs, for each active target. residuals holds half of
// its derivative against the logits, or of the default energy's if it has none.
func (s *sample) measure(spec *work.Spec, outputs []Row) (total float64, residuals []Row, err error) {
	meter, smooth := energy.NewMeter(spec.Energy, &spec.Shape), energy.NewMeter(energy.Spec{Loss: energy.CrossEntropy}, &spec.Shape)
	for i, row := range outputs {
		for m, target := range s.targets[i] {
			if energy.Active(target) && !finite(float64(row[m])) {
				return 0, nil, errors.New("one of its outputs is not a number")
			}
		}
		logits := slices.Clone(row)
		unsquash(spec.Shape.Heads, logits)
		if residuals = append(residuals, logits); !spec.Energy.Loss.Sloped() {
			logits = slices.Clone(logits)
			smooth.Pattern(residuals[i], s.targets[i])
		}
		if e := meter.Pattern(logits, s.targets[i]); spec.Energy.Loss == energy.Worst {
			total = max(total, float64(e)*s.mass)
		} else {
			total += float64(e * s.weights[i])
		}
	}
	return total / s.mass, residuals, nil
}

// strays returns how far the program's outputs are from a network's.
func (s *sample) strays(net *mlp.Net, outputs []Row) (gaps []Row) {
	runner, x := mlp.NewRunner(net), kernel.NewMatrix(1, net.Inputs)
	for i, row := range outputs {
		copy(x.Row(0), s.inputs[i])
		gap := slices.Clone(runner.Logits(x).Row(0))
		net.Heads.Squash(gap)
		kernel.Mix(gap, 1, row, -1, gap)
		gaps = append(gaps, gap)
	}
	return gaps
}

// unsquash turns outputs into logits that would give them.
func unsquash(heads mlp.Heads, outputs []float32) {
	const least = 1e-7
	for _, head := range heads {
		for i, output := range outputs[:head.Size] {
			switch p := min(max(float64(output), least), 1-least); {
			case output != output:
				outputs[i] = 0
			case head.Link == mlp.Logistic:
				outputs[i] = float32(math.Log(p / (1 - p)))
			case head.Link == mlp.Softmax:
				outputs[i] = float32(math.Log(p))
			}
		}
		outputs = outputs[head.Size:]
	}
}

// columns lays rows out with a column for each pattern.
func columns(rows []Row, extra int) mlp.Matrix {
	m := kernel.NewMatrix(len(rows[0])+extra, len(rows))
	kernel.Transpose(m, mlp.Matrix{Data: slices.Concat(rows...), Rows: len(rows), Cols: len(rows[0]), Stride: len(rows[0])})
	return m
}
