package energy

import (
	"math"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// This file does for a block of patterns, on the vector kernels, what Loss.Pattern does for one.

func row(m mlp.Matrix, i int) *PerPattern { return (*PerPattern)(m.Data[i*m.Stride:]) }

func copyRows(dst, src mlp.Matrix) {
	for i := range src.Rows {
		*row(dst, i) = *row(src, i)
	}
}

// squash turns a head's logits into its outputs.
func squash(link mlp.Link, p mlp.Matrix) {
	switch link {
	case mlp.Logistic:
		kernel.Sigmoid.Apply(p)
	case mlp.Softmax:
		softmax(p)
	}
}

// softmax also returns each pattern's highest logit, and the sum of the exponentials measured from it.
func softmax(p mlp.Matrix) (top, total PerPattern) {
	top = *row(p, 0)
	for i := 1; i < p.Rows; i++ {
		for j, u := range row(p, i) {
			top[j] = max(top[j], u)
		}
	}
	for i := range p.Rows {
		kernel.Mix(p.Row(i), 1, p.Row(i), -1, top[:])
	}
	// The odds of a sigmoid are the exponential.
	kernel.Sigmoid.Apply(p)
	for i := range p.Rows {
		odds := row(p, i)
		for j, s := range odds {
			odds[j] = s / (1 - s)
			total[j] += odds[j]
		}
	}
	var share PerPattern
	for j := range share {
		share[j] = 1 / total[j]
	}
	for i := range p.Rows {
		kernel.Multiply(p.Row(i), p.Row(i), share[:])
	}
	return top, total
}

// bend is Link.Bend.
func bend(link mlp.Link, v, p mlp.Matrix) {
	var mean PerPattern
	for i := 0; link == mlp.Softmax && i < v.Rows; i++ {
		outputs := row(p, i)
		for j, value := range row(v, i) {
			mean[j] += float32(value * outputs[j])
		}
	}
	for i := 0; link != mlp.Linear && i < v.Rows; i++ {
		values, outputs := row(v, i), row(p, i)
		for j, output := range outputs {
			if link == mlp.Softmax {
				values[j] = output * (values[j] - mean[j])
			} else {
				values[j] *= output * (1 - output)
			}
		}
	}
}

// byHead is Residual for a loss with a knee.
func (m *Meter) byHead(logits mlp.Matrix, targets []float32, weights, energies *PerPattern) {
	first := 0
	for _, head := range m.heads {
		u, p, t := logits.Slice(first, head.Size), m.squashed[0].Slice(first, head.Size), targets[first*kernel.Group:]
		first += head.Size
		copyRows(p, u)
		switch {
		case m.loss != CrossEntropy || head.Link == mlp.Linear:
			squash(head.Link, p)
			copyRows(u, p)
			m.knee.Residual(u, t, weights, mlp.Matrix{Data: energies[:]})
			bend(head.Link, u, p)
		case head.Link == mlp.Logistic:
			logisticEntropy(u, p, t, weights, energies)
		default:
			softmaxEntropy(u, p, t, weights, energies)
		}
	}
}

func logisticEntropy(logits, p mlp.Matrix, targets []float32, weights, energies *PerPattern) {
	kernel.Sigmoid.Apply(p)
	for i := range logits.Rows {
		us, ps := row(logits, i), row(p, i)
		for j, target := range (*PerPattern)(targets[i*kernel.Group:]) {
			u := us[j]
			if us[j] = 0; Active(target) {
				loss := float32((u+abs(u))/2) - float32(target*u) + minusLog(0.5+abs(ps[j]-0.5))
				energies[j] += float32(weights[j] * loss)
				us[j] = (ps[j] - target) * weights[j] / 2
			}
		}
	}
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// minusLog is for x from 1/2 to 1, and good to 1e-7.
func minusLog(x float32) float32 {
	s := (1 - x) / (1 + x)
	square := s * s
	sum := float32(square*(2./11)) + 2./9
	sum = float32(square*sum) + 2./7
	sum = float32(square*sum) + 2./5
	sum = float32(square*sum) + 2./3
	return float32((float32(square*sum) + 2) * s)
}

func softmaxEntropy(logits, p mlp.Matrix, targets []float32, weights, energies *PerPattern) {
	top, logTotal := softmax(p)
	for j, total := range logTotal {
		logTotal[j] = float32(kernel.Log(float64(total)))
	}
	for i := range logits.Rows {
		us, ps := row(logits, i), row(p, i)
		for j, target := range (*PerPattern)(targets[i*kernel.Group:]) {
			u := us[j]
			if us[j] = 0; Active(target) {
				energies[j] += float32(weights[j] * target * (top[j] - u + logTotal[j]))
				us[j] = (ps[j] - target) * weights[j] / 2
			}
		}
	}
}
