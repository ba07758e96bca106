package score

import (
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/linear"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
)

// scorer runs a model and its baselines into a tally. It is for one goroutine.
type scorer struct {
	*tally
	model     *model.Model
	predictor *model.Predictor
	linear    *linear.Predictor
	predicted dataset.Matrix
	// variance is nil without jitter.
	targets, variance []float32
}

func newScorer(m *model.Model) *scorer {
	outputs := len(m.Seen)
	s := &scorer{tally: newTally(m.Schema.Targets), model: m, predictor: m.Predictor(), predicted: dataset.NewMatrix(mlp.Batch, outputs)}
	if m.Energy.Jitter != nil {
		s.variance = make([]float32, outputs)
	}
	if m.Baseline != nil && m.Baseline.Net != nil {
		s.linear = m.Baseline.Predictor()
	}
	return s
}

func (s *scorer) add(x, y dataset.Matrix) {
	for first := 0; first < x.Rows; first += mlp.Batch {
		last := min(first+mlp.Batch, x.Rows)
		s.addBatch(x.Slice(first, last), y.Slice(first, last))
	}
}

func (s *scorer) addBatch(x, y dataset.Matrix) {
	if s.variance == nil {
		s.predictor.Predict(x, s.predicted)
	} else {
		s.predictor.Linearise(x, s.predicted)
	}
	var lines mlp.Matrix
	if s.linear != nil {
		lines = s.linear.Predict(x)
	}
	for i := range x.Rows {
		// The model stands in for a baseline that it lacks, whose sums are never shown.
		row, targets := s.predicted.Row(i), y.Row(i)
		g := guesses{row, row, row}
		if s.model.Baseline != nil {
			g[byMean] = s.model.Baseline.Mean
		}
		if s.linear != nil {
			g[byLine] = lines.Row(i)
		}
		if s.variance != nil {
			s.predictor.JitterVariance(i, s.variance)
		}
		if s.model.Active != nil {
			s.targets = append(s.targets[:0], targets...)
			targets = s.targets
			s.model.Active.Blank(x.Row(i), targets)
		}
		s.addRow(targets, g, s.variance)
	}
}
