package train

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/shard"
)

// inherit takes the network and the loss from the model that training goes on from.
func (o *Options) inherit() error {
	if o.From == nil {
		return nil
	}
	if err := o.From.Validate(); err != nil {
		return badinput.Errorf("--from: %w", err)
	}
	net := o.From.Nets[0]
	if o.Hidden != nil && !slices.Equal(o.Hidden, net.Hidden) || cmp.Or(o.Activation, net.Activation) != net.Activation {
		return badinput.Errorf("--from keeps the model's network (hidden layers %v, %s): leave out --hidden and --activation", net.Hidden, net.Activation)
	}
	o.Hidden, o.Activation, o.Loss = append([]int{}, net.Hidden...), net.Activation, cmp.Or(o.Loss, o.From.Energy.Loss)
	return nil
}

// goOnFrom makes the blank model, which so far describes the new data, a sequel of an earlier one.
func (p *Problem) goOnFrom(from *model.Model) error {
	b := p.Blank
	if len(b.Lowest) != len(from.Lowest) || !slices.Equal(heads(b.Schema), heads(from.Schema)) {
		return badinput.Errorf("--from: the model predicts %v from %d inputs, and the data has %v and %d: choose the same columns with --target and --inputs",
			dataset.Names(from.Schema.Targets), len(from.Lowest), dataset.Names(b.Schema.Targets), len(b.Lowest))
	}
	if from.Imported {
		p.adopt(from)
		return nil
	}
	p.starts, b.Inputs, b.Outputs, b.Active = from.Nets, from.Inputs, from.Outputs, cmp.Or(b.Active, from.Active)
	for i := range b.Lowest {
		b.Lowest[i], b.Highest[i] = min(b.Lowest[i], from.Lowest[i]), max(b.Highest[i], from.Highest[i])
	}
	for i, seen := range from.Seen {
		b.Seen[i] += seen
	}
	return nil
}

// adopt rewrites an imported network to compute the same in this data's standard units,
// which are those that the search's steps are sized for.
func (p *Problem) adopt(from *model.Model) {
	b := p.Blank
	b.Inputs.Warps = nil
	for _, s := range [][2]model.Scaling{{b.Inputs, from.Inputs}, {b.Outputs, from.Outputs}} {
		for i, spread := range s[0].Spread {
			s[0].Spread[i] = cmp.Or(spread, s[1].Spread[i], 1)
		}
	}
	net := mlp.New(from.Nets[0].Shape)
	copy(net.Weights, from.Nets[0].Weights)
	first, readout := net.Layer(net.Weights, 0), net.Layer(net.Weights, len(net.Hidden))
	for i, gain := range from.Inputs.Gains() {
		biases := first.Row(first.Rows - 1)
		kernel.Mix(biases, 1, biases, (b.Inputs.Centre[i]-from.Inputs.Centre[i])*gain, first.Row(i))
		kernel.Scale(first.Row(i), b.Inputs.Spread[i]*gain, first.Row(i))
	}
	for j, gain := range b.Outputs.Gains() {
		for i := range readout.Rows {
			readout.Row(i)[j] = float32(readout.Row(i)[j]*from.Outputs.Spread[j]) * gain
		}
		readout.Row(readout.Rows - 1)[j] += float32((from.Outputs.Centre[j] - b.Outputs.Centre[j]) * gain)
		b.Seen[j] = max(b.Seen[j], 1)
	}
	p.starts = []*mlp.Net{net}
}

// continuations returns a job for each network that training goes on from. They share any --time.
func (p *Problem) continuations(blocks shard.Set) []*Job {
	jobs := make([]*Job, len(p.starts))
	for i, net := range p.starts {
		job := p.Job(fmt.Sprintf("final %d", i+1), blocks)
		job.Shape, job.Start, job.Seed = net.Shape, net.Weights, job.Seed.At(i)
		job.Time /= time.Duration(len(jobs))
		jobs[i] = job
	}
	return jobs
}
