// Package invert runs a model backwards: it finds inputs that give wanted outputs.
package invert

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/noise"
)

const (
	// MaxCells bounds the number of points times the number of inputs.
	MaxCells = 20_000_000
	// surveyPoints is how many random inputs are tried to see the lie of the land.
	surveyPoints = 2048
	// waves bounds how often more candidates are sought when too few meet the goal.
	waves = 6
	// apart is the distance, in shares of the bounds, within which two isolated solutions are one.
	apart = 3e-3
)

// Request says what to look for, and where.
type Request struct {
	Goal
	Space
	// Count is how many distinct, well-spread points to find.
	Count int
	// Near, if it has rows of encoded inputs, asks instead for the closest point to each.
	Near dataset.Matrix
	// Rule is how an interval is narrowed when there is one level to meet. The default is Safeguarded.
	Rule Rule
	Seed uint64
	// Threads do not change the result. The default is all cores.
	Threads int
}

// Point is one solution.
type Point struct {
	// X holds the encoded inputs, in the data's units.
	X []float64
	// Miss is how far the model's output is from the goal, as a root mean square if there are several.
	// An output that is inactive at X misses by its standard deviation.
	Miss float64
	// Met says that the miss is within the tolerance.
	Met bool
	// Distance is from the row of Request.Near, with each input in shares of its training range.
	Distance float64
	// strain is the miss in tolerances.
	strain float64
}

// Result is what Solve found.
type Result struct {
	// Points meet the goal. If none does, they are the nearest misses, best first.
	// With Request.Near, there is one for each row, met or not.
	Points []Point
	// Overdetermined says that there are more values to meet than inputs to move, so that a miss is to be expected.
	Overdetermined bool
	// Evaluations is the mean number of times that the model ran for each interval, beyond its ends.
	// It is zero if no interval was narrowed.
	Evaluations float64
}

// Met counts the points that meet the goal.
func (r *Result) Met() (count int) {
	for _, p := range r.Points {
		if p.Met {
			count++
		}
	}
	return count
}

// problem is a request made ready for one model.
type problem struct {
	*region
	// raw is the model with logits for its class outputs, since probabilities saturate.
	model, raw *model.Model
	conditions []condition
	rule       Rule
	key        noise.Key
	threads    int
}

// Solve finds inputs at which the model meets the request's goal.
func Solve(ctx context.Context, m *model.Model, r Request) (*Result, error) {
	p := &problem{model: m, raw: unsquashed(m), rule: cmp.Or(r.Rule, Safeguarded), key: noise.Key(r.Seed).For("invert"),
		threads: cmp.Or(r.Threads, runtime.GOMAXPROCS(0))}
	var err error
	if p.conditions, err = r.conditions(m); err != nil {
		return nil, err
	}
	if p.region, err = newRegion(m, r.Space); err != nil {
		return nil, err
	}
	switch most := MaxCells / len(p.base); {
	case !slices.Contains(Rules, p.rule):
		return nil, badinput.Errorf("unknown rule %q: choose one of %v", p.rule, Rules)
	case r.Near.Rows > 0 && r.Near.Cols != len(p.base):
		return nil, badinput.Errorf("the points to be near have %d inputs, and the model has %d", r.Near.Cols, len(p.base))
	case r.Near.Rows > 0:
		return p.nearest(ctx, r.Near)
	case r.Count < 1 || r.Count > most:
		return nil, badinput.Errorf("--count must be from 1 to %d", most)
	}
	return p.scatter(ctx, r.Count)
}

// freedom is the dimension of the set of solutions, where there are any.
func (p *problem) freedom() int {
	left := len(p.free) - len(p.ties)
	for _, c := range p.conditions {
		if c.low == c.high {
			left--
		}
	}
	return left
}

func (p *problem) scatter(ctx context.Context, count int) (*Result, error) {
	result := &Result{Overdetermined: p.freedom() < 0}
	// Spare candidates are what the spread is chosen from.
	enough, least := max(2*count, min(8*count, 16384), 256), 0.
	if p.freedom() <= 0 {
		enough, least = min(max(2*count, 48), 1024), apart
	}
	var met, missed []Point
	for wave := 0; wave < waves && 2*len(met) < enough; wave++ {
		found, err := p.candidates(ctx, p.key.At(wave), enough, result)
		if err != nil {
			return nil, err
		}
		met = slices.Grow(met, len(found))
		for _, point := range found {
			if point.Met {
				met = append(met, point)
			} else {
				missed = append(missed, point)
			}
		}
		if len(met) == 0 {
			result.Points = p.best(missed, count)
			return result, nil
		}
	}
	result.Points = p.spread(met, count, least)
	return result, nil
}

// candidates narrows intervals where one level lies between surveyed points, and descends otherwise.
func (p *problem) candidates(ctx context.Context, key noise.Key, count int, result *Result) ([]Point, error) {
	s := p.survey(key.For("survey"), min(max(surveyPoints, count/4), 16*surveyPoints))
	if groups := s.straddles(); len(groups) > 0 {
		return p.narrowAll(ctx, key, s, groups, count, result)
	}
	// The most promising starts come first: if they fail, the goal is out of reach.
	const trial = 128
	points := p.newPoints(count)
	first := points[:min(count, trial)]
	promising := s.best(len(first) * 2 / 3)
	for i, x := range promising {
		copy(points[i].X, x)
	}
	p.drawAll(points[len(promising):], key.For("starts"))
	if err := p.descendAll(ctx, first); err != nil || (&Result{Points: first}).Met() == 0 {
		return first, err
	}
	return points, p.descendAll(ctx, points[len(first):])
}

// best returns the distinct points with the least miss.
func (p *problem) best(points []Point, count int) (kept []Point) {
	slices.SortStableFunc(points, func(a, b Point) int { return cmp.Compare(a.strain, b.strain) })
	for _, point := range points[:min(len(points), 1024)] {
		known := slices.ContainsFunc(kept, func(k Point) bool { return p.gap(k.X, point.X, p.perSide) < apart*apart })
		if !known && len(kept) < count && !math.IsNaN(point.strain) {
			kept = append(kept, point)
		}
	}
	return kept
}

func (p *problem) newPoints(count int) []Point {
	width := len(p.base)
	points, cells := make([]Point, count), make([]float64, count*width)
	for i := range points {
		points[i].X = cells[i*width:][:width:width]
	}
	return points
}

// inChunks shares out runs of items. Each run is the same whatever the number of threads.
func (p *problem) inChunks(ctx context.Context, items, size int, do func(from, to int)) error {
	var group errgroup.Group
	group.SetLimit(p.threads)
	for from := 0; from < items && ctx.Err() == nil; from += size {
		group.Go(func() error {
			do(from, min(from+size, items))
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
