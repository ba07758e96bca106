package query

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"example.com/sounder/pkg/dataset"
)

// Reason is why a question was asked.
type Reason string

// The reasons. A Given row came with its answer, and cost nothing. A Conjugate lies beside a boundary point.
const (
	Given        Reason = "given"
	AtRandom     Reason = "random"
	Exploring    Reason = "explore"
	OnBoundary   Reason = "boundary"
	Conjugate    Reason = "conjugate"
	Disagreement Reason = "disagreement"
)

// Output is one thing that the oracle reports.
type Output struct {
	Name  string `json:"name"`
	Class bool   `json:"class,omitempty"`
}

// Question is one row for the oracle, and what has become of it.
type Question struct {
	// ID counts from 1. Round 0 is the start.
	ID, Round int
	Reason    Reason
	X         []float64
	// Answer is nil until there is one. An empty cell in it is "undefined here".
	Answer []string
	// Out says that the question has been sent, and nothing has come back.
	Out bool
	// Failures counts the times that it failed, and Error is the last reason. Dropped says that it will not be sent again.
	Failures int
	Error    string
	Dropped  bool
}

func (q *Question) chosen() bool {
	return q.Reason != Given && q.Reason != AtRandom && q.Reason != Exploring
}

func (q *Question) open() bool { return q.Answer == nil && !q.Dropped }

func (q *Question) defined() bool {
	return slices.ContainsFunc(q.Answer, func(cell string) bool { return cell != "" })
}

// Fit describes the committee after a round's answers.
type Fit struct {
	Round  int `json:"round"`
	Labels int `json:"labels"`
	// Penalty is the one that was chosen.
	Penalty float64 `json:"penalty"`
	// AtRandom and AtChosen are errors on answers that a member was not trained on: the share wrong for
	// classes, and else the RMS. The first is typical of the bounds, and the second of the hard places.
	AtRandom *float64 `json:"error_at_random,omitempty"`
	AtChosen *float64 `json:"error_at_chosen,omitempty"`
}

// Ledger is what a journal says so far.
type Ledger struct {
	Plan      Plan
	Outputs   []Output
	Questions []*Question
	Fits      []Fit
	// Spent counts the rows sent.
	Spent int
}

// record is one line of a journal. One of its first group of fields is set.
type record struct {
	Plan    *Plan    `json:"plan,omitempty"`
	Outputs []Output `json:"outputs,omitempty"`
	Fit     *Fit     `json:"fit,omitempty"`
	Ask     int      `json:"ask,omitempty"`
	Send    int      `json:"send,omitempty"`
	Answer  int      `json:"answer,omitempty"`
	Fail    int      `json:"fail,omitempty"`

	Round   int       `json:"round,omitempty"`
	Reason  Reason    `json:"reason,omitempty"`
	X       []float64 `json:"x,omitempty"`
	Y       []string  `json:"y,omitempty"`
	Error   string    `json:"error,omitempty"`
	Dropped bool      `json:"dropped,omitempty"`
}

func (l *Ledger) apply(r record) error {
	switch id := max(r.Send, r.Answer, r.Fail); {
	case r.Plan != nil && (l.Questions == nil || len(r.Plan.Inputs) == len(l.Plan.Inputs)):
		l.Plan = *r.Plan
		return l.Plan.validate()
	case r.Outputs != nil && l.Outputs == nil:
		l.Outputs = r.Outputs
	case r.Fit != nil:
		l.Fits = append(slices.DeleteFunc(l.Fits, func(f Fit) bool { return f.Round == r.Fit.Round }), *r.Fit)
	case r.Ask == len(l.Questions)+1 && len(r.X) == len(l.Plan.Inputs) && r.Round >= 0 && r.Round <= l.round()+1:
		l.Questions = append(l.Questions, &Question{ID: r.Ask, Round: r.Round, Reason: r.Reason, X: r.X})
	case id < 1 || id > len(l.Questions):
		return errors.New("it does not follow from the lines before it")
	case id == r.Send:
		l.Questions[id-1].Out = true
		l.Spent++
	case id == r.Fail:
		q := l.Questions[id-1]
		q.Out, q.Failures, q.Error, q.Dropped = false, q.Failures+1, r.Error, r.Dropped
	default:
		q := l.Questions[id-1]
		q.Out, q.Dropped, q.Answer = false, false, r.Y
		return l.checkAnswer(r.Y)
	}
	return nil
}

func (l *Ledger) checkAnswer(cells []string) error {
	if len(cells) != len(l.Outputs) || len(cells) == 0 {
		return fmt.Errorf("it has %d values for %d outputs", len(cells), len(l.Outputs))
	}
	for i, cell := range cells {
		if cell != "" && !l.Outputs[i].Class {
			if value, err := strconv.ParseFloat(cell, 32); err != nil || !(math.Abs(value) <= math.MaxFloat32) {
				return fmt.Errorf("%q is not a number", cell)
			}
		}
	}
	return nil
}

// round is that of the latest question.
func (l *Ledger) round() int {
	if len(l.Questions) == 0 {
		return 0
	}
	return l.Questions[len(l.Questions)-1].Round
}

func (l *Ledger) where(keep func(*Question) bool) (kept []*Question) {
	for _, q := range l.Questions {
		if keep(q) {
			kept = append(kept, q)
		}
	}
	return kept
}

// Labelled returns the questions that can be learnt from, in the order of Data's rows.
func (l *Ledger) Labelled() []*Question { return l.where((*Question).defined) }

// Classifies reports whether some output is a class.
func (l *Ledger) Classifies() bool {
	return slices.ContainsFunc(l.Outputs, func(o Output) bool { return o.Class })
}

// classes counts the answers that gave each label for an output.
func (l *Ledger) classes(output int) map[string]int {
	counts := map[string]int{}
	for _, q := range l.Questions {
		if q.Answer != nil && q.Answer[output] != "" {
			counts[q.Answer[output]]++
		}
	}
	return counts
}

// Data returns the answers so far.
func (l *Ledger) Data() *dataset.Set {
	rows, schema := l.Labelled(), &dataset.Schema{Inputs: l.Plan.columns()}
	for i, output := range l.Outputs {
		target := dataset.Column{Name: output.Name}
		if output.Class {
			target.Levels = slices.SortedFunc(maps.Keys(l.classes(i)), dataset.CompareLabels)
		}
		schema.Targets = append(schema.Targets, target)
	}
	set := &dataset.Set{Columns: schema, X: dataset.NewMatrix(len(rows), len(schema.Inputs)), Y: dataset.NewMatrix(len(rows), dataset.Width(schema.Targets))}
	for r, q := range rows {
		narrow(set.X.Row(r), q.X)
		y := set.Y.Row(r)
		for i, target := range schema.Targets {
			if target.Levels != nil || q.Answer[i] == "" {
				target.Encode(y, slices.Index(target.Levels, q.Answer[i]))
			} else {
				value, _ := strconv.ParseFloat(q.Answer[i], 32)
				y[0] = float32(value)
			}
			y = y[target.Width():]
		}
	}
	return set
}

func narrow(dst []float32, x []float64) {
	for j, v := range x {
		dst[j] = float32(v)
	}
}
