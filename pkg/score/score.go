// Package score measures a model against data, over the active targets and in their own units.
package score

import (
	"math"

	"golang.org/x/sync/errgroup"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/work"
)

// Scores are the errors of a model on a set of patterns.
type Scores struct {
	// Rows were scored, and Skipped had no active target.
	Rows    int `json:"rows"`
	Skipped int `json:"skipped"`
	// Unpredicted counts active targets that the model has no output for.
	Unpredicted int `json:"unpredicted"`
	// RMS is over all active cells.
	RMS float64 `json:"rms"`
	// MSE is the mean over patterns of half the summed squared miss. AMSE first divides each
	// pattern's by its number of active outputs. BalancedMSE is the mean over outputs of each one's own.
	MSE         float64 `json:"mse"`
	AMSE        float64 `json:"amse"`
	BalancedMSE float64 `json:"balanced_mse"`
	// Energy is the squared miss plus the exact jitter term, for each active cell.
	Energy float64 `json:"energy"`
}

// parts is how many ways each batch is split. It is fixed so that the sums never depend on the machine.
const parts = 8

// Of scores a model on all cores.
func Of(m *model.Model, data dataset.Source) (*Scores, error) {
	var tallies [parts]*tally
	for i := range tallies {
		tallies[i] = newTally(m)
	}
	err := data.Scan(func(x, y dataset.Matrix) error {
		var group errgroup.Group
		group.SetLimit(work.DefaultThreads())
		for i, t := range tallies {
			from, to := i*x.Rows/parts, (i+1)*x.Rows/parts
			group.Go(func() error { t.add(x.Slice(from, to), y.Slice(from, to)); return nil })
		}
		return group.Wait()
	})
	for _, t := range tallies[1:] {
		tallies[0].merge(t)
	}
	return tallies[0].scores(), err
}

type tally struct {
	predictor *model.Predictor
	predicted dataset.Matrix
	variance  []float32

	rows, skipped, unpredicted int
	squares                    []float64
	counts                     []int
	perActive, jitter          float64
}

func newTally(m *model.Model) *tally {
	outputs := len(m.Seen)
	t := &tally{predictor: m.Predictor(), predicted: dataset.NewMatrix(mlp.Batch, outputs),
		squares: make([]float64, outputs), counts: make([]int, outputs)}
	if m.Energy.Jitter != nil {
		t.variance = make([]float32, outputs)
	}
	return t
}

func (t *tally) add(x, y dataset.Matrix) {
	for first := 0; first < x.Rows; first += mlp.Batch {
		batch := x.Slice(first, min(first+mlp.Batch, x.Rows))
		if t.variance == nil {
			t.predictor.Predict(batch, t.predicted)
		} else {
			t.predictor.Linearise(batch, t.predicted)
		}
		for i := range batch.Rows {
			if t.variance != nil {
				t.predictor.JitterVariance(i, t.variance)
			}
			t.addRow(t.predicted.Row(i), y.Row(first+i))
		}
	}
}

func (t *tally) addRow(predicted, targets []float32) {
	total, count := 0., 0
	for j, target := range targets {
		switch miss := float64(predicted[j]) - float64(target); {
		case !energy.Active(target):
		case math.IsNaN(miss):
			t.unpredicted++
		default:
			total, count = total+miss*miss, count+1
			t.squares[j] += miss * miss
			t.counts[j]++
			if t.variance != nil {
				t.jitter += float64(t.variance[j])
			}
		}
	}
	if count == 0 {
		t.skipped++
		return
	}
	t.rows++
	t.perActive += total / float64(count)
}

func (t *tally) merge(other *tally) {
	t.rows, t.skipped, t.unpredicted = t.rows+other.rows, t.skipped+other.skipped, t.unpredicted+other.unpredicted
	t.perActive, t.jitter = t.perActive+other.perActive, t.jitter+other.jitter
	for j := range t.squares {
		t.squares[j] += other.squares[j]
		t.counts[j] += other.counts[j]
	}
}

func (t *tally) scores() *Scores {
	var total, cells, balanced, outputs float64
	for j, count := range t.counts {
		if count > 0 {
			total, cells = total+t.squares[j], cells+float64(count)
			balanced, outputs = balanced+t.squares[j]/float64(count), outputs+1
		}
	}
	rows := float64(max(t.rows, 1))
	cells, outputs = max(cells, 1), max(outputs, 1)
	return &Scores{Rows: t.rows, Skipped: t.skipped, Unpredicted: t.unpredicted, RMS: math.Sqrt(total / cells),
		MSE: total / 2 / rows, AMSE: t.perActive / 2 / rows, BalancedMSE: balanced / 2 / outputs, Energy: (total + t.jitter) / cells}
}

// Between scores numbers that were predicted by other means than one model.
func Between(predicted, targets dataset.Matrix) *Scores {
	t := &tally{squares: make([]float64, targets.Cols), counts: make([]int, targets.Cols)}
	for i := range targets.Rows {
		t.addRow(predicted.Row(i), targets.Row(i))
	}
	return t.scores()
}
