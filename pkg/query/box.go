package query

import (
	"math"
	"strconv"

	"example.com/sounder/pkg/noise"
)

// box is the space within the bounds, and the places in it that have been asked about.
type box struct {
	inputs []Input
	// gains turn each input's differences into shares of its range.
	gains []float64
	asked []place
}

type place struct {
	x []float64
	// barren says that the oracle failed there, or gave no value.
	barren bool
}

func newBox(l *Ledger) *box {
	b := &box{inputs: l.Plan.Inputs, gains: make([]float64, len(l.Plan.Inputs))}
	for j, in := range b.inputs {
		if in.High > in.Low {
			b.gains[j] = 1 / (in.High - in.Low)
		}
	}
	for _, q := range l.Questions {
		b.add(q.X, !q.open() && !q.defined())
	}
	return b
}

func (b *box) add(x []float64, barren bool) { b.asked = append(b.asked, place{x, barren}) }

func (b *box) draw(random *noise.Stream) []float64 {
	x := make([]float64, len(b.inputs))
	for j, in := range b.inputs {
		x[j] = in.Low + float64(random.Float64()*(in.High-in.Low))
	}
	return x
}

// tidy rounds each input to about a hundred-thousandth of its range, so that a person can read it and
// a spreadsheet keeps it, and holds it within the bounds.
func (b *box) tidy(x []float64) []float64 {
	tidied := make([]float64, len(x))
	for j, in := range b.inputs {
		places := 0
		for side := in.High - in.Low; side > 0 && side < 3e4; side *= 10 {
			places++
		}
		tidied[j], _ = strconv.ParseFloat(strconv.FormatFloat(x[j], 'f', places, 64), 64)
		// Adding zero turns -0 into 0.
		tidied[j] = min(max(tidied[j], in.Low), in.High) + 0
	}
	return tidied
}

// sameSpot is the squared distance within which tidy could make two points one.
const sameSpot = 1e-8

// gap is a squared distance, in shares of the bounds.
func (b *box) gap(x, y []float64, wrap bool) (total float64) {
	for j, gain := range b.gains {
		d := math.Abs(x[j]-y[j]) * gain
		if wrap && d > 0.5 && d <= 1 {
			d = 1 - d
		}
		total += float64(d * d)
	}
	return total
}

// nearest is the gap to the closest place asked about. Beside a barren one it counts for
// much less, so that a region where the oracle fails does not draw the budget.
func (b *box) nearest(x []float64, wrap bool) float64 {
	least, barren := float64(len(x)), false
	for _, p := range b.asked {
		if gap := b.gap(x, p.x, wrap); gap < least {
			least, barren = gap, p.barren
		}
	}
	if barren {
		return least / 25
	}
	return least
}
