package query

import (
	"context"
	"math"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/train"
)

// Rehearsal estimates what choosing the questions has gained, without paying the oracle. A model stands
// in for it, and campaigns as long as the real one are run against that model, with and without choosing.
type Rehearsal struct {
	Labels int `json:"labels"`
	Runs   int `json:"runs"`
	// Queries and Random are mean errors over the bounds: the share in the wrong class, or else the RMS.
	Queries float64 `json:"queries_error"`
	Random  float64 `json:"random_error"`
	// Wins counts the runs in which the queries did better.
	Wins int `json:"wins"`
}

// Latest returns the committee of a campaign's last round, or nil if it has none yet.
func Latest(dir string) *model.Model {
	var c committee
	c.load(dir)
	return c.Model
}

// Rehearse runs that many pairs of campaigns against the truth given.
func (l *Ledger) Rehearse(ctx context.Context, trainer *train.Trainer, truth *model.Model, runs int) (*Rehearsal, error) {
	const testPoints = 5000
	r := &Rehearsal{Labels: len(l.Labelled()), Runs: runs}
	plan, key := l.Plan, noise.Key(l.Plan.Training.Seed).For("rehearsal")
	plan.Budget, plan.Calls, plan.Classify = r.Labels, Calls{Batch: r.Labels}, l.Classifies()
	plan.Start = min(max(plan.Start+l.Status().Given, 1), plan.Budget)
	space, random, x := newBox(l), key.Stream(), dataset.NewMatrix(testPoints, len(plan.Inputs))
	for i := range x.Rows {
		narrow(x.Row(i), space.draw(&random))
	}
	strategy := plan.Strategy
	if strategy == Random {
		strategy = Boundary
	}
	for run := range runs {
		var errors [2]float64
		for i, strategy := range [2]Strategy{strategy, Random} {
			plan.Strategy, plan.Training.Seed = strategy, uint64(key.At(run))
			campaign, err := New(plan, nil)
			if err == nil {
				err = campaign.note(record{Outputs: l.Outputs})
			}
			if err != nil {
				return nil, err
			}
			m, err := campaign.Run(ctx, trainer, &standIn{truth, key.At(run).Stream()})
			if err != nil {
				return nil, err
			}
			errors[i] = disagreement(truth, m, x, l.Classifies())
		}
		if r.Queries, r.Random = r.Queries+errors[0]/float64(runs), r.Random+errors[1]/float64(runs); errors[0] < errors[1] {
			r.Wins++
		}
	}
	return r, nil
}

// standIn answers as a model would, and draws each class by its probability, so that a noisy oracle stays noisy.
type standIn struct {
	model  *model.Model
	random noise.Stream
}

func (s *standIn) Ask(_ context.Context, inputs []string, rows [][]float64) (*Reply, error) {
	x, targets := dataset.NewMatrix(len(rows), len(inputs)), s.model.Schema.Targets
	for i, row := range rows {
		narrow(x.Row(i), row)
	}
	y, reply := s.model.Predict(x), &Reply{dataset.Names(targets), make([][]string, len(rows))}
	for i := range rows {
		rest := y.Row(i)
		for _, target := range targets {
			cell := numberCell(float64(rest[0]))
			if target.Levels != nil {
				cell = target.Levels[s.draw(rest[:target.Width()], len(target.Levels))]
			}
			reply.Rows[i], rest = append(reply.Rows[i], cell), rest[target.Width():]
		}
	}
	return reply, nil
}

// draw goes down from the last level, since that is the one whose chance two classes give.
func (s *standIn) draw(chances []float32, levels int) int {
	left := s.random.Float64()
	for _, chance := range slices.Backward(chances) {
		levels--
		if left -= float64(chance); left < 0 {
			return levels
		}
	}
	return 0
}

func disagreement(truth, m *model.Model, x dataset.Matrix, classes bool) float64 {
	want, got := truth.Predict(x), m.Predict(x)
	var total, count float64
	for row := range x.Rows {
		a, b := want.Row(row), got.Row(row)
		for i, target := range truth.Schema.Targets {
			learnt := m.Schema.Targets[i]
			if miss := float64(a[0] - b[0]); !classes && miss == miss {
				total, count = total+float64(miss*miss), count+1
			} else if target.Levels != nil {
				if count++; target.Label(a) != learnt.Label(b) {
					total++
				}
			}
			a, b = a[target.Width():], b[learnt.Width():]
		}
	}
	if classes {
		return total / max(count, 1)
	}
	return math.Sqrt(total / max(count, 1))
}
