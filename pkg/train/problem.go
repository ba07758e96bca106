package train

import (
	"cmp"
	"context"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/tie"
	"example.com/sounder/pkg/work"
)

// Problem is data and options that have been found fit to train on.
type Problem struct {
	Data    dataset.Source
	Options Options
	// Blank is the model without its networks.
	Blank *model.Model
	// Rows have an active target. The rest are skipped.
	Rows int
	spec work.Spec
	// starts holds the networks of Options.From, in Blank's units.
	starts []*mlp.Net
	// groups, if set, numbers the rows that must be held out together. skipped lists those that are not among Rows.
	groups  []int32
	skipped []int
	tails   []tail
	// straight is the scaling of the inputs if none were bent.
	straight model.Scaling
}

// Prepare surveys the data and checks the options, so that bad input is refused before a run starts.
func Prepare(data dataset.Source, options Options) (*Problem, error) {
	options, err := options.complete()
	if err != nil {
		return nil, err
	}
	if options.Active == nil && options.From != nil {
		options.Active = options.From.Active
	}
	var groups []int32
	if g, ok := data.(grouped); ok {
		groups = g.Groups()
	}
	if rule := options.Active; rule != nil {
		if err := rule.Check(dataset.Width(data.Schema().Inputs), dataset.Width(data.Schema().Targets)); err != nil {
			return nil, badinput.Mark(err)
		}
		data = rule.Apply(data)
	}
	survey, err := newSurvey(data)
	if err != nil {
		return nil, err
	}
	p := &Problem{Data: data, Options: options, Blank: survey.blank(data.Schema()), Rows: survey.rows}
	p.Blank.Energy.Loss, p.Blank.Active = options.Loss, options.Active
	if p.Blank.Energy.Jitter, err = options.jitter(data.Schema().Inputs, p.Blank.Inputs.Spread); err != nil {
		return nil, err
	}
	if jitter := p.Blank.Energy.Jitter; jitter != nil {
		if err := jitter.Validate(len(survey.inputs)); err != nil {
			return nil, err
		}
	}
	if p.Blank.Ties, err = tie.Find(data); err != nil {
		return nil, err
	}
	p.groups, p.skipped, p.tails, p.straight = groups, survey.skipped, survey.tails(data.Schema()), standard(survey.inputs)
	survey.warpInputs(p.Blank)
	if options.From != nil {
		if err := p.goOnFrom(options.From); err != nil {
			return nil, err
		}
	}
	p.spec = work.Spec{Shape: p.shape(), Energy: p.Blank.Energy, Seed: noise.Key(options.Seed), Lanes: 1}
	p.spec.Energy.Jitter = p.Blank.Energy.Jitter.Scaled(p.Blank.Inputs.Gains())
	p.spec.Shape.Arithmetic, p.spec.Energy.Units = options.Arithmetic, p.units()
	if options.Folds > 0 && len(p.folds().sizes) < options.Folds {
		return nil, badinput.Errorf("--folds %d needs as many rows, or groups, and the data has %d", options.Folds, len(p.folds().sizes))
	}
	return p, cmp.Or(p.spec.Validate(), options.Method.Handles(&p.spec))
}

// twin returns a copy whose blank model's fields can be replaced.
func (p *Problem) twin() *Problem {
	twin, blank := *p, *p.Blank
	twin.Blank = &blank
	return &twin
}

// Blocks shuffles data into blocks, in the problem's standard units. rows is how many of its rows
// have an active target. spool may be nil.
func (p *Problem) Blocks(ctx context.Context, data dataset.Source, rows int, spool *shard.Spool) (shard.Set, error) {
	layout := p.spec.Layout()
	builder := shard.NewBuilder(layout, rows, p.spec.Seed.For("shuffle"), spool)
	inputs, targets := make([]float32, layout.Inputs), make([]float32, layout.Outputs)
	inputScaling, targetScaling := p.Blank.Inputs.Standardiser(), p.Blank.Outputs.Standardiser()
	err := data.Scan(func(x, y dataset.Matrix) error {
		for i := range x.Rows {
			active, weight := energy.CountActive(y.Row(i)), float32(1)
			if active == 0 {
				continue
			}
			if p.Options.AMSE {
				weight /= float32(active)
			}
			inputScaling.Inputs(inputs, x.Row(i))
			targetScaling.Targets(targets, y.Row(i))
			if err := builder.Add(inputs, targets, weight, active); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	return builder.Finish()
}
