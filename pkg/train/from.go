package train

import (
	"cmp"
	"slices"
	"strconv"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/table"
)

// inherit takes the network and the loss from the model that training goes on from.
func (o *Options) inherit() error {
	if o.From == nil {
		return nil
	}
	if err := o.From.Validate(); err != nil {
		return badinput.Errorf("--from: %w", err)
	}
	if o.Committee > len(o.From.Nets) {
		return badinput.Errorf("--from: the model has %s, fewer than --committee", table.Count(len(o.From.Nets), "network"))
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
	if len(b.Lowest) != len(from.Lowest) || !sameTargets(from, b.Schema) {
		return badinput.Errorf("the model predicts %s from %d inputs, and the data has %s and %d: choose the same columns with --target, --inputs and --classify",
			table.List(model.EncodedNames(from.Schema.Targets)), len(from.Lowest), table.List(model.EncodedNames(b.Schema.Targets)), len(b.Lowest))
	}
	if from.Imported {
		p.adopt(from)
		return nil
	}
	members := cmp.Or(p.Options.Committee, len(from.Nets))
	if p.Options.Arithmetic != (mlp.Arithmetic{}) {
		members = cmp.Or(p.Options.Committee, 1)
	}
	p.starts, b.Restraints = from.Nets[:members], from.Restraints[:min(members, len(from.Restraints))]
	b.Inputs, b.Outputs = from.Inputs, from.Outputs
	b.Inputs.Warps = slices.DeleteFunc(slices.Clone(b.Inputs.Warps), func(w model.Warp) bool { return isJittered(b, w.Column) })
	for i := range b.Lowest {
		b.Lowest[i], b.Highest[i] = min(b.Lowest[i], from.Lowest[i]), max(b.Highest[i], from.Highest[i])
	}
	for i, seen := range from.Seen {
		b.Seen[i] += seen
	}
	return nil
}

// sameTargets reports whether a model's outputs can stand for a schema's targets. The numbers of an
// imported one may be the logits of classes, and its labels may be no more than their order.
func sameTargets(from *model.Model, schema *dataset.Schema) bool {
	if from.Imported && from.Heads().AllLinear() {
		return len(from.Seen) == dataset.Width(schema.Targets)
	}
	return slices.EqualFunc(from.Schema.Targets, schema.Targets, func(a, b dataset.Column) bool {
		numbered := from.Imported && len(a.Levels) == len(b.Levels)
		for i, level := range a.Levels {
			numbered = numbered && level == strconv.Itoa(i)
		}
		return numbered || slices.Equal(a.Levels, b.Levels)
	})
}

// Adopt returns a model that predicts as an imported one does, with the names and ranges of the data that it was trained on.
func Adopt(imported *model.Model, data dataset.Source) (*model.Model, error) {
	p, err := Prepare(data, Options{From: imported})
	if err != nil {
		return nil, err
	}
	p.Blank.Nets = p.starts
	return p.Blank, nil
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
	net.Heads = heads(b.Schema)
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

// continuation goes on from one of the earlier model's networks, restrained as that was.
func (p *Problem) continuation(member int, blocks shard.Set) *Job {
	job, names := p.Onward(p.starts[member], p.Options.Arithmetic, blocks), p.Blank.Restraints
	for _, r := range restraints {
		if member < len(names) && r.name == names[member] && job.Method == search.Guided && p.isTable() {
			p.restrain(job, restraint{l2: r.l2, decay: r.decay, shrink: r.shrink})
		}
	}
	return job
}
