package query

import (
	"math"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// verdict is how members did on the answers kept from them.
type verdict struct{ atRandom, atChosen tally }

type tally struct {
	// loss sums cross-entropy, and squared misses in standard units.
	loss             float64
	wrong, classes   float64
	squares, numbers float64
}

func (l *lesson) judge(nets []*mlp.Net, folds []fold) (v verdict) {
	gains := l.Blank.Outputs.Gains()
	for i := 0; i < len(folds) && folds[i].held != nil; i++ {
		held := folds[i].held
		y := l.model(nets[i : i+1]).Predict(held.X)
		for row := range y.Rows {
			t, at := &v.atRandom, 0
			if l.questions[i+row*len(folds)].chosen() {
				t = &v.atChosen
			}
			for _, target := range l.data.Columns.Targets {
				t.add(target, y.Row(row)[at:], held.Y.Row(row)[at:], float64(gains[at]))
				at += target.Width()
			}
		}
	}
	return v
}

func (t *tally) add(target dataset.Column, got, want []float32, gain float64) {
	switch miss := float64(got[0] - want[0]); {
	case miss != miss:
	case target.Levels == nil:
		t.squares, t.numbers, t.loss = t.squares+float64(miss*miss), t.numbers+1, t.loss+float64(miss*miss*gain*gain)
	default:
		level := target.Level(want)
		if t.classes++; target.Level(got) != level {
			t.wrong++
		}
		at := level % target.Width()
		chance := 1 - math.Abs(float64(got[at]-want[at]))
		if tune("brier", 0) > 0 {
			t.loss += (1 - chance) * (1 - chance)
			return
		}
		t.loss -= kernel.Log(max(chance, 1e-3))
	}
}

func (t tally) error() *float64 {
	switch {
	case t.classes > 0:
		return new(t.wrong / t.classes)
	case t.numbers > 0:
		return new(math.Sqrt(t.squares / t.numbers))
	}
	return nil
}
