package query

import (
	"context"
	"math"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/invert"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/noise"
)

const (
	// exploration is the share of a round that goes to the emptiest places, whatever the model says.
	exploration = 0.15
	// Each question is the best of this many on the members' boundaries, or of this many at random for numbers.
	boundaryCandidates, randomCandidates = 12, 40
	// maxCandidates bounds the cost of choosing a large round.
	maxCandidates = 8192
)

// chooser picks one round's questions.
type chooser struct {
	*box
	key    noise.Key
	random noise.Stream
	picks  []record
}

// choose returns count new questions.
func (c *Campaign) choose(ctx context.Context, round, count int) ([]record, error) {
	key := noise.Key(c.Plan.Training.Seed).For("questions").At(len(c.Questions))
	ch := &chooser{box: newBox(c.Ledger), key: key, random: key.Stream()}
	var err error
	switch m := c.committee.Model; {
	case round == 0 || m == nil || c.Plan.Strategy == Random:
	case c.Plan.Strategy == Paper:
		err = ch.triplets(ctx, m, count)
	default:
		// Rounding at random keeps the share of exploration in the smallest rounds too.
		err = ch.exploit(ctx, m, count-int(float64(exploration*float64(count))+ch.random.Float64()))
	}
	for len(ch.picks) < count {
		if c.Plan.Strategy == Boundary {
			ch.explore()
		} else {
			ch.pick(ch.draw(&ch.random), AtRandom)
		}
	}
	return ch.picks, err
}

func (ch *chooser) pick(x []float64, reason Reason) {
	x = ch.tidy(x)
	ch.picks = append(ch.picks, record{X: x, Reason: reason})
	ch.add(x)
}

// explore takes the loneliest of a few random points. Distances wrap round, or it would favour the corners.
func (ch *chooser) explore() {
	var best []float64
	widest := -1.
	for range min(max(100_000/(len(ch.asked)+1), 2), 16) {
		x := ch.draw(&ch.random)
		if gap := ch.nearest(x, true); gap > widest {
			best, widest = x, gap
		}
	}
	ch.pick(best, Exploring)
}

// candidate is a possible question, and how much the committee would like it answered.
type candidate struct {
	x          []float64
	worth, gap float64
}

func (ch *chooser) exploit(ctx context.Context, m *model.Model, count int) error {
	classes, numbers := kinds(m)
	share := count
	if numbers {
		share = count * min(len(classes), 1) / 2
	}
	if len(classes) > 0 && share > 0 {
		var candidates []candidate
		for i, member := range members(m) {
			target := classes[ch.random.IntN(len(classes))]
			found, err := ch.boundary(ctx, member, target, max(candidatesFor(share, boundaryCandidates)/len(m.Nets), 8), i)
			if err != nil {
				return err
			}
			for _, x := range found {
				candidates = append(candidates, candidate{x: x, worth: 1})
			}
		}
		ch.spread(candidates, share, OnBoundary)
	}
	if numbers {
		points := make([][]float64, max(candidatesFor(count, randomCandidates), 256))
		for i := range points {
			points[i] = ch.draw(&ch.random)
		}
		ch.spread(weigh(m, points), count-len(ch.picks), Disagreement)
	}
	return nil
}

func candidatesFor(count, each int) int { return max(min(each*count, maxCandidates), 2*count) }

// kinds returns the targets that have a boundary, and whether any is a number.
func kinds(m *model.Model) (classes []int, numbers bool) {
	for i, target := range m.Schema.Targets {
		if len(target.Levels) > 1 {
			classes = append(classes, i)
		}
		numbers = numbers || target.Levels == nil && m.Seen[dataset.Width(m.Schema.Targets[:i])] > 0
	}
	return classes, numbers
}

func members(m *model.Model) []*model.Model {
	each := make([]*model.Model, len(m.Nets))
	for i := range each {
		member := *m
		member.Nets, each[i] = m.Nets[i:i+1], &member
	}
	return each
}

// boundary returns points on a boundary of one target.
func (ch *chooser) boundary(ctx context.Context, m *model.Model, target, count, salt int) (points [][]float64, err error) {
	request := invert.Request{Count: min(count, invert.MaxCells/len(ch.inputs)), Seed: uint64(ch.key.At(salt)), Threads: 1,
		Goal: invert.Goal{Wants: []invert.Want{{Target: target, Class: invert.AnyClass, Boundary: true}}, Tolerance: 1e-3}}
	for i, in := range ch.inputs {
		request.Bounds = append(request.Bounds, invert.Bound{Input: i, Low: in.Low, High: in.High})
	}
	result, err := invert.Solve(ctx, m, request)
	if err != nil {
		return nil, err
	}
	for _, point := range result.Points {
		if point.Met {
			points = append(points, point.X)
		}
	}
	return points, nil
}

// weigh values each point by the variance of the members' outputs there, in standard units.
func weigh(m *model.Model, points [][]float64) []candidate {
	x, gains := dataset.NewMatrix(len(points), len(m.Lowest)), m.Outputs.Gains()
	candidates := make([]candidate, len(points))
	for i, point := range points {
		narrow(x.Row(i), point)
		candidates[i] = candidate{x: point, worth: 1e-12}
	}
	mean := m.Predict(x)
	for _, member := range members(m) {
		y := member.Predict(x)
		for i := range candidates {
			for j, v := range y.Row(i) {
				if off := float64((v - mean.Row(i)[j]) * gains[j]); off == off {
					candidates[i].worth += float64(off * off)
				}
			}
		}
	}
	return candidates
}

// spread picks candidates one by one, each the best by its worth and its distance from all that has been asked.
func (ch *chooser) spread(candidates []candidate, count int, reason Reason) {
	for i := range candidates {
		candidates[i].gap = ch.nearest(candidates[i].x, false)
	}
	for ; count > 0 && len(candidates) > 0; count-- {
		best := 0
		for i, c := range candidates {
			if c.worth*c.gap > candidates[best].worth*candidates[best].gap {
				best = i
			}
		}
		x := candidates[best].x
		if candidates[best].gap < sameSpot {
			return
		}
		ch.pick(x, reason)
		for i, c := range candidates {
			candidates[i].gap = min(c.gap, ch.gap(c.x, x, false))
		}
	}
}

// triplets asks at boundary points, and on both sides of each along the gradient. The pair lies where
// the gradient's own line reaches probabilities of 0 and 1, so a sharp boundary gets a close one.
func (ch *chooser) triplets(ctx context.Context, m *model.Model, count int) error {
	const farthest = 0.1
	classes, _ := kinds(m)
	if len(classes) == 0 {
		return nil
	}
	target := classes[ch.random.IntN(len(classes))]
	points, err := ch.boundary(ctx, m, target, (count+2)/3, 0)
	x, y := dataset.NewMatrix(1, len(ch.inputs)), dataset.NewMatrix(1, len(m.Seen))
	pull, gradient, predictor := dataset.NewMatrix(1, y.Cols), dataset.NewMatrix(1, x.Cols), m.Predictor()
	at, column := dataset.Width(m.Schema.Targets[:target]), m.Schema.Targets[target]
	for _, point := range points {
		narrow(x.Data, point)
		predictor.Linearise(x, y)
		clear(pull.Data)
		pull.Data[at+column.Level(y.Data[at:])%column.Width()] = 1
		predictor.Gradient(pull, gradient)
		steepness, uphill := 1e-30, make([]float64, x.Cols)
		for j, in := range ch.inputs {
			uphill[j] = float64(gradient.Data[j]) * (in.High - in.Low)
			steepness += float64(uphill[j] * uphill[j])
		}
		steepness = math.Sqrt(steepness)
		ch.pick(point, OnBoundary)
		for _, side := range []float64{1, -1} {
			beside := slices.Clone(point)
			for j, in := range ch.inputs {
				beside[j] += float64(side * min(0.5/steepness, farthest) * uphill[j] / steepness * (in.High - in.Low))
			}
			ch.pick(beside, Conjugate)
		}
	}
	ch.picks = ch.picks[:min(len(ch.picks), count)]
	return err
}
