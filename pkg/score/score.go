// Package score measures a model against data, over the active targets and in their own units.
package score

import (
	"math"

	"golang.org/x/sync/errgroup"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/work"
)

// Scores are the errors of a model on a set of patterns. RMS, the MSEs and Energy are over the
// numeric targets, or over the class probabilities if there are only classes.
type Scores struct {
	// Rows were scored, and Skipped had no active target.
	Rows    int `json:"rows"`
	Skipped int `json:"skipped"`
	// Unpredicted counts active targets that the model has no output for, since it never saw one.
	Unpredicted int `json:"unpredicted"`
	// RMS is over all active cells.
	RMS float64 `json:"rms"`
	// MSE is the mean over patterns of half the summed squared miss. AMSE first divides each
	// pattern's by its number of active outputs. BalancedMSE is the mean over outputs of each one's own.
	MSE         float64 `json:"mse"`
	AMSE        float64 `json:"amse"`
	BalancedMSE float64 `json:"balanced_mse"`
	// Energy is the squared miss plus JitterTerm, the exact cost of the model's jitter, for each active cell.
	Energy     float64 `json:"energy"`
	JitterTerm float64 `json:"jitter_term,omitempty"`
	// Accuracy is the share of all class labels that are right. It is nil if there are none.
	Accuracy *float64 `json:"accuracy,omitempty"`
	Baselines
	// Targets leaves out those with no value in any row.
	Targets []Target `json:"targets,omitempty"`
}

// Baselines are the scores on the same cells of predictors fitted to the model's training data.
// Each is nil if the model does not carry it.
type Baselines struct {
	// Mean predicts each target's mean, or its commonest class.
	Mean   *Score `json:"mean,omitempty"`
	Linear *Score `json:"linear,omitempty"`
}

// Score holds whichever of the two applies.
type Score struct {
	RMS      *float64 `json:"rms,omitempty"`
	Accuracy *float64 `json:"accuracy,omitempty"`
}

// Target holds the scores of one column.
type Target struct {
	Name string `json:"name"`
	Rows int    `json:"rows"`
	Score
	// R2 is 1 less the mean squared miss over the variance of the scored values, if they vary.
	R2 *float64 `json:"r2,omitempty"`
	// CrossEntropy is the mean of minus the log of the right class's probability.
	CrossEntropy *float64 `json:"cross_entropy,omitempty"`
	Baselines
	// Confusion[i][j] counts the rows of Classes[i] that were predicted as Classes[j].
	Classes   []string `json:"classes,omitempty"`
	Confusion [][]int  `json:"confusion,omitempty"`
}

// Of scores a model on all cores.
func Of(m *model.Model, data dataset.Source) (*Scores, error) {
	var pool Pool
	if err := pool.Add(m, data); err != nil {
		return nil, err
	}
	return pool.Scores(), nil
}

// Between scores numbers that were predicted by other means than one model.
func Between(predicted, targets dataset.Matrix) *Scores {
	t := newTally(make([]dataset.Column, targets.Cols))
	for i := range targets.Rows {
		row := predicted.Row(i)
		t.addRow(targets.Row(i), guesses{row, row, row}, nil)
	}
	scores := t.scores(0)
	scores.Targets = nil
	return scores
}

// Pool scores several models with the same targets as one, each on its own rows, as cross-validation needs.
// Its zero value is ready to use.
type Pool struct {
	total *tally
	// baselines is how many, of the mean and then the linear model, every model so far has carried.
	baselines int
}

// parts is how many ways each batch is split. It is fixed so that the sums never depend on the machine.
const parts = 8

// Add scores a model on all cores.
func (p *Pool) Add(m *model.Model, data dataset.Source) error {
	var scorers [parts]*scorer
	for i := range scorers {
		scorers[i] = newScorer(m)
	}
	err := data.Scan(func(x, y dataset.Matrix) error {
		var group errgroup.Group
		group.SetLimit(work.DefaultThreads())
		for i, s := range scorers {
			from, to := i*x.Rows/parts, (i+1)*x.Rows/parts
			group.Go(func() error { s.add(x.Slice(from, to), y.Slice(from, to)); return nil })
		}
		return group.Wait()
	})
	if err != nil {
		return err
	}
	if p.total == nil {
		p.total, p.baselines = newTally(m.Schema.Targets), baselinesOf(m)
	}
	p.baselines = min(p.baselines, baselinesOf(m))
	for _, s := range scorers {
		p.total.merge(s.tally)
	}
	if sum := p.total.overflowProbe(); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return badinput.Errorf("a prediction overflows: look for an input far outside the training data, which predict flags")
	}
	return nil
}

// Scores are those of all the rows so far, of which there must be some.
func (p *Pool) Scores() *Scores { return p.total.scores(p.baselines) }

func baselinesOf(m *model.Model) int {
	switch {
	case m.Baseline == nil:
		return 0
	case m.Baseline.Net == nil:
		return 1
	}
	return 2
}
