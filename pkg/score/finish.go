package score

import (
	"math"
	"slices"
)

// scores turns the sums into means, for the model and that many of its baselines.
func (t *tally) scores(baselines int) *Scores {
	var all outputSums
	var balanced, outputs float64
	for _, sums := range t.outputs {
		if all.merge(sums); sums.count > 0 {
			balanced, outputs = balanced+sums.misses[byModel]/float64(sums.count), outputs+1
		}
	}
	total, cells, rows := all.misses[byModel], float64(max(all.count, 1)), float64(max(t.measuredRows, 1))
	s := &Scores{Rows: t.rows, Skipped: t.skipped, Unpredicted: t.unpredicted, RMS: math.Sqrt(total / cells),
		MSE: total / 2 / rows, AMSE: t.perActive / 2 / rows, BalancedMSE: balanced / 2 / max(outputs, 1),
		Energy: (total + t.jitter) / cells, JitterTerm: t.jitter / cells}

	var right [predictors]int
	labels, first, classes := 0, 0, t.classes
	for _, c := range t.targets {
		var target Target
		if c.Levels == nil {
			target = t.outputs[first].target(baselines)
		} else {
			target = classes[0].target(baselines)
			addTo(right[:], classes[0].right[:])
			labels, classes = labels+target.Rows, classes[1:]
		}
		if target.Name, first = c.Name, first+c.Width(); target.Rows > 0 {
			s.Targets = append(s.Targets, target)
		}
	}
	s.Accuracy = share(right[byModel], labels)
	s.Baselines = newBaselines(baselines, func(by int) Score { return Score{all.rms(by), share(right[by], labels)} })
	return s
}

func newBaselines(count int, of func(predictor int) Score) (b Baselines) {
	if count >= byMean {
		b.Mean = new(of(byMean))
	}
	if count >= byLine {
		b.Linear = new(of(byLine))
	}
	return b
}

func share(part, whole int) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

func (s outputSums) rms(by int) *float64 {
	if s.count == 0 {
		return nil
	}
	return new(math.Sqrt(s.misses[by] / float64(s.count)))
}

func (s outputSums) target(baselines int) Target {
	of := func(by int) Score { return Score{RMS: s.rms(by)} }
	target := Target{Rows: s.count, Score: of(byModel), Baselines: newBaselines(baselines, of)}
	// What is left of a constant's spread is rounding.
	if spread := s.squares - s.values*s.values/float64(s.count); spread > 1e-13*s.squares {
		target.R2 = new(1 - s.misses[byModel]/spread)
	}
	return target
}

func (c classSums) target(baselines int) Target {
	rows := 0
	for _, count := range c.confusion {
		rows += count
	}
	of := func(by int) Score { return Score{Accuracy: share(c.right[by], rows)} }
	return Target{Rows: rows, Score: of(byModel), Baselines: newBaselines(baselines, of), CrossEntropy: new(c.surprise / float64(rows)),
		Classes: c.Levels, Confusion: slices.Collect(slices.Chunk(slices.Clone(c.confusion), len(c.Levels)))}
}
