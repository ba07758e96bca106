package query

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"example.com/sounder/pkg/noise"
)

// box is the space within the bounds, and the places in it that have been asked about.
type box struct {
	inputs []Input
	// gains turn each input's differences into shares of its range.
	gains []float64
	// asked is in order of one input that varies, the axis.
	asked []place
	axis  int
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
			b.gains[j], b.axis = 1/(in.High-in.Low), j
		}
	}
	for _, q := range l.Questions {
		b.asked = append(b.asked, place{q.X, !q.open() && !q.defined()})
	}
	slices.SortStableFunc(b.asked, b.compare)
	return b
}

func (b *box) add(x []float64) {
	i, _ := b.find(x)
	b.asked = slices.Insert(b.asked, i, place{x: x})
}

func (b *box) find(x []float64) (int, bool) {
	return slices.BinarySearchFunc(b.asked, place{x: x}, b.compare)
}

// holds is false for a given row that lies beyond the bounds along the axis.
func (b *box) holds(p place) bool {
	return b.inputs[b.axis].Low <= p.x[b.axis] && p.x[b.axis] <= b.inputs[b.axis].High
}

func (b *box) compare(p, q place) int { return cmp.Compare(p.x[b.axis], q.x[b.axis]) }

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
		d := shortest(float64(math.Abs(x[j]-y[j])*gain), wrap)
		total += float64(d * d)
	}
	return total
}

func shortest(share float64, wrap bool) float64 {
	if wrap && share > 0.5 && share <= 1 {
		return 1 - share
	}
	return share
}

// nearest is the gap to the closest place asked about. Beside a barren one it counts for
// much less, so that a region where the oracle fails does not draw the budget.
func (b *box) nearest(x []float64, wrap bool) float64 {
	least, barren, along := float64(len(x)), false, b.gains[b.axis]
	start, _ := b.find(x)
	// The search goes both ways along the axis, and each ends where that input alone is too far off.
	for _, step := range [2]int{-1, 1} {
		for n, i := 0, start+min(step, 0); n < len(b.asked) && (wrap || 0 <= i && i < len(b.asked)); n, i = n+1, i+step {
			p := b.asked[(i+len(b.asked))%len(b.asked)]
			if off := shortest(float64(math.Abs(x[b.axis]-p.x[b.axis])*along), wrap); off*off >= least && (!wrap || b.holds(p)) {
				break
			}
			if gap := b.gap(x, p.x, wrap); gap < least {
				least, barren = gap, p.barren
			}
		}
	}
	if barren {
		return least / 25
	}
	return least
}
