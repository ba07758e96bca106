package query

import (
	"cmp"
	"context"
	"io"
	"slices"
	"strconv"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/table"
	"example.com/sounder/pkg/train"
)

// Declare names the outputs of a campaign that a person answers, unless given data has.
func (c *Campaign) Declare(names []string) error {
	var outputs []Output
	for i, name := range names {
		if name == "" || table.Find(c.Plan.names(), name) >= 0 || table.Find(names[:i], name) >= 0 {
			return badinput.Errorf("--outputs: each output needs a name of its own, and %s is not one", table.Quote(name))
		}
		outputs = append(outputs, Output{name, c.Plan.Classify})
	}
	c.first = append(c.first, record{Outputs: outputs})
	return c.note(record{Outputs: outputs})
}

// Ask returns the questions that a person should answer next: those still open, and then new ones up to
// count in all, or to a round's size for 0. Each counts against the budget once.
func (c *Campaign) Ask(ctx context.Context, trainer *train.Trainer, count int) ([]*Question, error) {
	more := cmp.Or(count, c.roundSize()) - len(c.where((*Question).open))
	if more > 0 && c.Spent < c.Plan.Budget && len(c.where(unsent)) == 0 && (count > 0 || !c.awaitingAll()) {
		if err := c.pose(ctx, trainer, more); err != nil {
			return nil, err
		}
	}
	var sends []record
	for _, q := range c.where(unsent) {
		sends = append(sends, record{Send: q.ID})
	}
	return c.where((*Question).open), c.note(sends...)
}

func unsent(q *Question) bool { return q.open() && !q.Out }

// awaitingAll says that nothing has come back from the latest round, so that a new one would know no more.
func (c *Campaign) awaitingAll() bool {
	return c.Spent > 0 && len(c.where(func(q *Question) bool { return q.Round == c.round() && q.Reason != Given && !q.open() })) == 0
}

// idName is the heading of the questions' numbers.
func (l *Ledger) idName() string {
	names, name := l.Plan.names(), "question"
	for _, output := range l.Outputs {
		names = append(names, output.Name)
	}
	for table.Find(names, name) >= 0 {
		name += "_id"
	}
	return name
}

// WriteSheet writes questions as CSV, with a column for each output that is empty until there is an answer.
func (l *Ledger) WriteSheet(w io.Writer, questions []*Question) error {
	var csv table.CSV
	header := slices.Insert(l.Plan.names(), 0, l.idName())
	for _, output := range l.Outputs {
		header = append(header, output.Name)
	}
	csv.Row(header...)
	for _, q := range questions {
		csv.Text(strconv.Itoa(q.ID))
		for _, v := range q.X {
			csv.Float64(v)
		}
		if q.Answer == nil {
			csv.Row(make([]string, len(l.Outputs))...)
		} else {
			csv.Row(q.Answer...)
		}
	}
	_, err := csv.WriteTo(w)
	return err
}
