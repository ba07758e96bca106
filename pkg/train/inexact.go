package train

import (
	"cmp"
	"math"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
)

// completeArithmetic spells out Bits, and keeps the rounding of a model that training goes on from.
func (o *Options) completeArithmetic() error {
	a := &o.Arithmetic
	a.WeightBits, a.ActivationBits = cmp.Or(a.WeightBits, o.Bits), cmp.Or(a.ActivationBits, o.Bits)
	if o.From != nil {
		was := o.From.Nets[0].Arithmetic
		a.WeightBits, a.ActivationBits, a.Noise = cmp.Or(a.WeightBits, was.WeightBits), cmp.Or(a.ActivationBits, was.ActivationBits), cmp.Or(a.Noise, was.Noise)
	}
	switch {
	case a.Span != 0 && (a.ActivationBits == 0 || o.Activation != mlp.SiLU && o.Activation != mlp.ReLU):
		return badinput.Errorf("--span needs --bits or --activation-bits, and silu or relu units")
	case o.PerPattern && *a != mlp.Arithmetic{}:
		return badinput.Errorf("--per-pattern takes neither --bits nor --noise: leave it out to train in batches")
	}
	return nil
}

// defaultMethod is the fastest that can train on the loss.
func defaultMethod(loss energy.Loss) search.Method {
	if loss.Sloped() {
		return search.Guided
	}
	return search.Classic
}

// units lets a custom loss see the data's units.
func (p *Problem) units() *energy.Units {
	if !p.Options.Loss.Custom() {
		return nil
	}
	return &energy.Units{Centre: p.Blank.Outputs.Centre, Spread: p.Blank.Outputs.Spread}
}

// setProbes makes guided search's probes large enough, and enough of them, for an inexact network.
func setProbes(job *Job) {
	if job.Shape.Arithmetic.WeightBits > 0 {
		// Weights flicker between levels to the very end, so it pays to look at more candidates.
		job.Checks = max(job.Checks, 25)
	}
	if size := job.Shape.Roughness(); size > 0 {
		job.Tuning.Probes *= 3
		job.Tuning.ProbeSize = max(job.Tuning.ProbeSize, size*float32(math.Sqrt(float64(max(work.Probed(&job.Shape), 1)))))
	}
}

// Onward returns the job that goes on training a network, through some arithmetic.
func (p *Problem) Onward(net *mlp.Net, arithmetic mlp.Arithmetic, blocks shard.Set) *Job {
	onward := *p
	onward.spec.Shape = rounded(net, arithmetic, blocks)
	job := onward.Job("final", blocks)
	job.Start = net.Weights
	return job
}

// rounded returns a network's shape in another arithmetic. If that leaves the span of the
// activations open, it takes the one that changes the network's outputs least on some of the blocks.
func rounded(net *mlp.Net, arithmetic mlp.Arithmetic, blocks shard.Set) mlp.Shape {
	shape := net.Shape
	shape.Arithmetic = arithmetic
	if arithmetic.ActivationBits == 0 || arithmetic.Span != 0 || shape.Activation != mlp.SiLU && shape.Activation != mlp.ReLU {
		return shape
	}
	if arithmetic.ActivationBits == net.Arithmetic.ActivationBits {
		shape.Arithmetic.Span = net.Arithmetic.Span
		return shape
	}
	least, trial := math.Inf(1), mlp.Net{Shape: shape, Weights: net.Weights}
	for span := float32(1); span <= 1024; span *= 2 {
		trial.Arithmetic.Span = span
		if gap := distance(net, &trial, blocks); gap < least {
			least, shape.Arithmetic.Span = gap, span
		}
	}
	return shape
}

// distance sums the squared differences of two networks' logits.
func distance(a, b *mlp.Net, blocks shard.Set) float64 {
	var total float64
	x, scratch := kernel.NewMatrix(shard.Rows, a.Inputs), work.Floats(shard.Layout{Inputs: a.Inputs, Outputs: a.Outputs()}.Len())
	left, right := mlp.NewRunner(a), mlp.NewRunner(b)
	for i := range min(blocks.Len(), 32) {
		block, err := blocks.Block(i, scratch)
		if err != nil {
			break // The fit will meet the same error, and report it.
		}
		kernel.Transpose(x, kernel.View(block, a.Inputs, shard.Rows))
		u, v := left.Logits(x), right.Logits(x)
		for row := range u.Rows {
			for j, logit := range u.Row(row) {
				miss := float64(logit - v.Row(row)[j])
				total += float64(miss * miss)
			}
		}
	}
	return total
}

// Sequel returns the job that goes on from the first network of Options.From.
func (p *Problem) Sequel(blocks shard.Set) *Job { return p.continuation(0, blocks) }
