package train

import (
	"context"
	"fmt"
	"math"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/table"
)

// tail is one end of a numeric target that has far values.
type tail struct {
	bulk
	name   string
	output int
	side   float64
	// near counts the values that are half as far, and foreseen the far ones that the inputs give warning of.
	far, near, foreseen int
}

// reach is how far a value lies toward this end, in robust deviations.
func (t *tail) reach(value float32) float64 {
	return t.side * (float64(value) - t.median) / t.deviation()
}

func (s *survey) tails(schema *dataset.Schema) (tails []tail) {
	output := 0
	for _, target := range schema.Targets {
		if values := sortedColumn(s.y, output); target.Levels == nil && len(values) >= fewValues {
			b, all := bulkOf(values), s.targets[output]
			for _, end := range []float32{all.lowest, all.highest} {
				if b.isFar(float64(end)) {
					tails = append(tails, tail{bulk: b, name: target.Name, output: output, side: math.Copysign(1, float64(end)-b.median)})
				}
			}
		}
		output += target.Width()
	}
	return tails
}

// tame makes wild targets don't care: those that stand apart from the rest of their column, where
// nothing in the inputs accounts for it. One such slip can outweigh all other rows in a squared error.
func (s *solver) tame(ctx context.Context, p *Problem) (*Problem, error) {
	if p.tails == nil || !p.hasTrials() || p.Options.KeepWild {
		return p, nil
	}
	tails, err := p.detachedTails()
	if err == nil && len(tails) > 0 {
		tails, err = s.unforeseen(ctx, p, tails)
	}
	if err != nil || len(tails) == 0 {
		return p, err
	}
	for _, t := range tails {
		s.Warnings = append(s.Warnings, fmt.Sprintf("training leaves out %s of %s beyond %.4g, far from the rest and not explained by the inputs: "+
			"correct the data, or train on it as it is with --keep-wild", table.Count(t.far, "value"), table.Quote(t.name), t.median+t.side*wildFrom*t.deviation()))
	}
	return p.replacing(tails, func(*tail) float64 { return math.NaN() })
}

// detachedTails are those with a gap before their far values, which a long tail does not have.
func (p *Problem) detachedTails() ([]tail, error) {
	tails := slices.Clone(p.tails)
	err := p.Data.Scan(func(_, y dataset.Matrix) error {
		for k := range tails {
			t := &tails[k]
			for i := range y.Rows {
				if reach := t.reach(y.Row(i)[t.output]); reach > wildFrom {
					t.far++
				} else if reach > wildFrom/2 {
					t.near++
				}
			}
		}
		return nil
	})
	return slices.DeleteFunc(tails, func(t tail) bool { return t.near > t.far }), err
}

// unforeseen fits each half of the rows with the far values drawn in, and keeps the tails whose far
// values in the other half are mostly predicted to be ordinary.
func (s *solver) unforeseen(ctx context.Context, p *Problem, tails []tail) ([]tail, error) {
	halves := p.split(2, p.spec.Seed.For("wild"))
	if len(halves.sizes) < 2 {
		return nil, nil
	}
	clipped, err := p.replacing(tails, func(t *tail) float64 { return t.median + float64(t.side*wildFrom/2*t.deviation()) })
	if err != nil {
		return nil, err
	}
	v, err := s.view(ctx, clipped, &split{clipped, halves.parts, halves.sizes}, 1)
	if err != nil {
		return nil, err
	}
	jobs := []*Job{clipped.trial("wild 1", v.rest[0], firm, p.trialRounds()), clipped.trial("wild 2", v.held[0], firm, p.trialRounds())}
	outcomes, err := s.fitAll(ctx, jobs)
	for half := 0; half < len(jobs) && err == nil; half++ {
		m := *clipped.Blank
		m.Nets = []*mlp.Net{outcomes[half].Net(jobs[half])}
		_, unseen := halves.hold(half)
		err = unseen.Scan(func(x, y dataset.Matrix) error {
			countForeseen(tails, y, m.Predict(x))
			return nil
		})
	}
	return slices.DeleteFunc(tails, func(t tail) bool { return 5*t.foreseen >= 2*t.far }), err
}

func countForeseen(tails []tail, actual, predicted dataset.Matrix) {
	for k := range tails {
		t := &tails[k]
		for i := range actual.Rows {
			if t.reach(actual.Row(i)[t.output]) > wildFrom && t.reach(predicted.Row(i)[t.output]) > 1.3 {
				t.foreseen++
			}
		}
	}
}

// replacing returns the problem with other values in place of the tails' far ones.
func (p *Problem) replacing(tails []tail, with func(*tail) float64) (*Problem, error) {
	options := p.Options
	options.Folds = 0
	twin, err := Prepare(dataset.Retarget(p.Data, func(_, y []float32) {
		for k := range tails {
			if t := &tails[k]; t.reach(y[t.output]) > wildFrom {
				y[t.output] = float32(with(t))
			}
		}
	}), options)
	if err == nil {
		twin.groups = p.groups
	}
	return twin, err
}
