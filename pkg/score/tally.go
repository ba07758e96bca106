package score

import (
	"math"
	"slices"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
)

// The predictors that are scored side by side.
const (
	byModel = iota
	byMean
	byLine
	predictors
)

// guesses holds each predictor's outputs for one row.
type guesses [predictors][]float32

// tally holds the sums behind Scores.
type tally struct {
	targets []dataset.Column
	// measured lists the runs of outputs that the squared misses are over.
	measured []run
	outputs  []outputSums
	classes  []classSums

	rows, skipped, unpredicted int
	// measuredRows have an active output in measured, and perActive adds up their mean squared misses.
	measuredRows      int
	perActive, jitter float64
}

type run struct{ from, to int }

type outputSums struct {
	count           int
	misses          [predictors]float64
	values, squares float64
}

type classSums struct {
	dataset.Column
	first    int
	right    [predictors]int
	surprise float64
	// confusion has a row for each actual class.
	confusion []int
}

func newTally(targets []dataset.Column) *tally {
	t, first := &tally{targets: targets, outputs: make([]outputSums, dataset.Width(targets))}, 0
	for _, c := range targets {
		switch last := len(t.measured) - 1; {
		case c.Levels != nil:
			t.classes = append(t.classes, classSums{Column: c, first: first, confusion: make([]int, len(c.Levels)*len(c.Levels))})
		case last >= 0 && t.measured[last].to == first:
			t.measured[last].to++
		default:
			t.measured = append(t.measured, run{first, first + 1})
		}
		first += c.Width()
	}
	if t.measured == nil {
		t.measured = []run{{0, first}}
	}
	return t
}

// addRow takes the outputs' variance under jitter, or nil.
func (t *tally) addRow(targets []float32, g guesses, variance []float32) {
	total, count := 0., 0
	for _, r := range t.measured {
		sum, n := t.addRun(r, targets, g)
		total, count = total+sum, count+n
		for j := r.from; variance != nil && j < r.to; j++ {
			if energy.Active(targets[j]) && energy.Active(g[byModel][j]) {
				t.jitter += float64(variance[j])
			}
		}
	}
	scored := count > 0
	if scored {
		t.measuredRows++
		t.perActive += total / float64(count)
	}
	for i := range t.classes {
		scored = t.classes[i].add(targets, g) || scored
	}
	if scored {
		t.rows++
	} else {
		t.skipped++
	}
}

func (t *tally) addRun(r run, targets []float32, g guesses) (total float64, count int) {
	targets = targets[r.from:r.to]
	n := len(targets)
	outputs, predicted, means, lines := t.outputs[r.from:][:n], g[byModel][r.from:][:n], g[byMean][r.from:][:n], g[byLine][r.from:][:n]
	for j, target := range targets {
		if !energy.Active(target) {
			continue
		} else if !energy.Active(predicted[j]) {
			t.unpredicted++
			continue
		}
		value, sums := float64(target), &outputs[j]
		miss, meanMiss, lineMiss := float64(predicted[j])-value, float64(means[j])-value, float64(lines[j])-value
		total, count = total+miss*miss, count+1
		sums.count++
		sums.misses[byModel] += miss * miss
		sums.misses[byMean] += meanMiss * meanMiss
		sums.misses[byLine] += lineMiss * lineMiss
		sums.values += value
		sums.squares += value * value
	}
	return total, count
}

// leastProbability keeps a confident mistake finite, at about the rounding of float32 next to 1.
const leastProbability = 1e-7

func (c *classSums) add(targets []float32, g guesses) (scored bool) {
	probabilities := g[byModel][c.first:][:c.Width()]
	actual, predicted := c.Level(targets[c.first:]), c.Level(probabilities)
	if actual < 0 || predicted < 0 {
		return false
	}
	c.confusion[actual*len(c.Levels)+predicted]++
	for by, outputs := range g {
		if c.Level(outputs[c.first:]) == actual {
			c.right[by]++
		}
	}
	probability := float64(probabilities[min(actual, len(probabilities)-1)])
	if len(probabilities) == 1 && actual == 0 {
		probability = 1 - probability
	}
	c.surprise -= math.Log(max(probability, leastProbability))
	return true
}

func (t *tally) merge(other *tally) {
	t.rows, t.skipped, t.unpredicted = t.rows+other.rows, t.skipped+other.skipped, t.unpredicted+other.unpredicted
	t.measuredRows, t.perActive, t.jitter = t.measuredRows+other.measuredRows, t.perActive+other.perActive, t.jitter+other.jitter
	for j, sums := range other.outputs {
		t.outputs[j].merge(sums)
	}
	for i, theirs := range other.classes {
		c := &t.classes[i]
		c.surprise += theirs.surprise
		addTo(c.right[:], theirs.right[:])
		addTo(c.confusion, theirs.confusion)
	}
}

func (s *outputSums) merge(other outputSums) {
	s.count, s.values, s.squares = s.count+other.count, s.values+other.values, s.squares+other.squares
	addTo(s.misses[:], other.misses[:])
}

func addTo[T int | float64](dst, values []T) {
	for i, value := range values {
		dst[i] += value
	}
}

// overflowProbe is finite unless a sum has overflowed.
func (t *tally) overflowProbe() float64 {
	total := t.jitter
	for _, sums := range t.outputs {
		total += slices.Max(sums.misses[:])
	}
	return total
}
