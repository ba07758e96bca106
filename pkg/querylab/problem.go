// Package querylab measures query campaigns on problems whose truth is known.
package querylab

import (
	"context"
	"math"
	"strconv"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/train"
)

// testPoints measure an error of 2.5% to within 0.05.
const testPoints = 100_000

// Problem is a function on [-2, 2] in each input.
type Problem struct {
	Name   string
	Inputs int
	// Classes says that Truth gives the number of a class.
	Classes bool
	Truth   func(x []float64) float64
	// Jitter is the standard deviation of the noise that the oracle adds to each input.
	Jitter float64
	// Budget is the number of labels that queries get.
	Budget int
}

// Plan is the default campaign on the problem.
func (p *Problem) Plan(seed uint64) query.Plan {
	plan := query.Plan{Classify: p.Classes, Budget: p.Budget, Training: train.Options{Seed: seed}}
	for j := range p.Inputs {
		plan.Inputs = append(plan.Inputs, query.Input{Name: "x" + strconv.Itoa(j+1), Low: -2, High: 2})
	}
	return plan
}

// Oracle answers with fresh noise each time, so calls must not run in parallel.
func (p *Problem) Oracle(seed uint64) query.Oracle {
	random := noise.Key(seed).For("oracle").Stream()
	return query.Func{Outputs: []string{"y"}, Answer: func(_ context.Context, x []float64) ([]float64, error) {
		for j := range x {
			x[j] += float64(p.Jitter * random.Normal())
		}
		return []float64{p.Truth(x)}, nil
	}}
}

// Error is the percentage of the box on which the model's class is wrong, or else its RMS error.
func (p *Problem) Error(m *model.Model) float64 {
	random, target, predictor := noise.Key(0).For("test").Stream(), m.Schema.Targets[0], m.Predictor()
	const batch = 1000
	x, y, point := dataset.NewMatrix(batch, p.Inputs), dataset.NewMatrix(batch, target.Width()), make([]float64, p.Inputs)
	var total float64
	for range testPoints / batch {
		for i := range x.Data {
			x.Data[i] = float32(4*random.Float64() - 2)
		}
		predictor.Predict(x, y)
		for i := range batch {
			for j, v := range x.Row(i) {
				point[j] = float64(v)
			}
			if truth := p.Truth(point); !p.Classes {
				total += square(float64(y.Row(i)[0]) - truth)
			} else if target.Label(y.Row(i)) != strconv.Itoa(int(truth)) {
				total += 100
			}
		}
	}
	if p.Classes {
		return total / testPoints
	}
	return math.Sqrt(total / testPoints)
}

// Outcome is one finished campaign.
type Outcome struct {
	*query.Ledger
	Model *model.Model
	Error float64
}

// Try runs a campaign in memory.
func (p *Problem) Try(ctx context.Context, trainer *train.Trainer, plan query.Plan) (*Outcome, error) {
	campaign, err := query.New(plan, nil)
	if err != nil {
		return nil, err
	}
	return p.Finish(ctx, trainer, campaign)
}

// Finish runs a campaign against the problem's oracle.
func (p *Problem) Finish(ctx context.Context, trainer *train.Trainer, campaign *query.Campaign) (*Outcome, error) {
	m, err := campaign.Run(ctx, trainer, p.Oracle(campaign.Plan.Training.Seed))
	if err != nil {
		return nil, err
	}
	return &Outcome{campaign.Ledger, m, p.Error(m)}, nil
}

func square(x float64) float64 { return x * x }

func class(inside bool) float64 {
	if inside {
		return 1
	}
	return 0
}
