package query

import (
	"math"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// verdict is how members did on the answers kept from them.
type verdict struct {
	atRandom, atChosen tally
	// flat says that most members put every answer in one class, although there are several.
	flat bool
}

type tally struct {
	// loss sums cross-entropy, and squared misses in standard units.
	loss             float64
	wrong, classes   float64
	squares, numbers float64
}

func (l *lesson) judge(nets []*mlp.Net) (v verdict) {
	gains, flat := l.Blank.Outputs.Gains(), 0
	for i := 0; i < len(nets) && l.holdsOut(); i++ {
		y := l.model(nets[i : i+1]).Predict(l.data.X)
		if isFlat(l.data.Columns.Targets, y) {
			flat++
		}
		for row := i; row < y.Rows; row += len(nets) {
			t, at := &v.atRandom, 0
			if l.questions[row].chosen() {
				t = &v.atChosen
			}
			for _, target := range l.data.Columns.Targets {
				t.add(target, y.Row(row)[at:], l.data.Y.Row(row)[at:], float64(gains[at]))
				at += target.Width()
			}
		}
	}
	v.flat = 2*flat > len(nets)
	return v
}

func isFlat(targets []dataset.Column, y dataset.Matrix) bool {
	at, several := 0, false
	for _, target := range targets {
		for row := 1; row < y.Rows && len(target.Levels) > 1; row++ {
			if several = true; target.Level(y.Row(row)[at:]) != target.Level(y.Row(0)[at:]) {
				return false
			}
		}
		at += target.Width()
	}
	return several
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
