package query

import (
	"context"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/invert"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/table"
	"example.com/sounder/pkg/train"
)

// maxGivenCells bounds the data that a campaign starts from, all of which goes into its journal.
const maxGivenCells = 20_000_000

// Campaign asks questions and learns from the answers. It is for one goroutine.
type Campaign struct {
	*Ledger
	// OnFit and OnFailure, if set, hear of each round's fit and each call that fails.
	OnFit     func(Fit)
	OnFailure func(rows int, err error)

	dir       string
	journal   *os.File
	first     []record
	committee committee
}

// New checks a plan and returns its campaign, which lives in memory unless Keep is called.
// given, which may be nil, holds answers that are known already. Its range bounds the inputs that the plan does not.
func New(plan Plan, given *dataset.Set) (*Campaign, error) {
	var rows []record
	if given != nil {
		var err error
		if plan.Inputs, err = inputsOf(given, plan.Inputs); err != nil {
			return nil, err
		}
		rows = givenRecords(given)
		plan.Classify = (&Ledger{Outputs: rows[0].Outputs}).Classifies()
	}
	plan = plan.complete(len(rows) / 2)
	c := &Campaign{Ledger: new(Ledger), first: append([]record{{Plan: &plan}}, rows...)}
	if err := c.note(c.first...); err != nil {
		return nil, err
	}
	if plan.Strategy == Paper && !plan.Classify {
		return nil, badinput.Errorf("--strategy paper asks on the boundary between classes, so it needs --classify")
	}
	return c, nil
}

// Keep starts a new campaign's journal in a directory, which no other process may be writing to.
func (c *Campaign) Keep(dir string) (err error) {
	if err = createJournal(dir, c.first); err == nil {
		c.Ledger, c.journal, err = openJournal(dir)
	}
	c.dir, c.first = dir, nil
	return err
}

// Open takes over the campaign in a directory, which no other process may be writing to.
func Open(dir string) (c *Campaign, err error) {
	c = &Campaign{dir: dir}
	if c.Ledger, c.journal, err = openJournal(dir); err != nil {
		return nil, err
	}
	c.committee.load(dir)
	return c, nil
}

// Close releases the journal.
func (c *Campaign) Close() error {
	if c.journal == nil {
		return nil
	}
	return c.journal.Close()
}

// Amend changes the budget, and how the oracle is called.
func (c *Campaign) Amend(budget int, calls Calls) error {
	plan := c.Plan
	if budget == plan.Budget && calls == plan.Calls {
		return nil
	} else if budget < c.Spent {
		return badinput.Errorf("--budget counts every row of the campaign, and %d have been sent already", c.Spent)
	}
	plan.Budget, plan.Start, plan.Calls = budget, min(plan.Start, budget), calls
	if err := plan.validate(); err != nil {
		return err
	}
	return c.note(record{Plan: &plan})
}

// Run asks the oracle until the budget is spent, and returns a model of all the answers.
func (c *Campaign) Run(ctx context.Context, trainer *train.Trainer, oracle Oracle) (*model.Model, error) {
	calls := newDispatcher(c, oracle)
	if err := calls.writeOff(); err != nil {
		return nil, err
	}
	for asked := false; ; asked = true {
		if err := calls.drain(ctx); err != nil {
			return nil, err
		}
		if none := len(c.Labelled()) == 0; none && (c.Spent >= c.Plan.Budget || asked && c.Spent >= patienceLater) {
			return nil, calls.nothingLearnt()
		}
		if c.Spent >= c.Plan.Budget {
			return c.Model(ctx, trainer)
		}
		if err := c.pose(ctx, trainer, c.roundSize()); err != nil {
			return nil, err
		}
	}
}

func (c *Campaign) starting() bool { return c.Spent == 0 && c.Plan.Start > 0 }

func (c *Campaign) roundSize() int {
	if c.starting() {
		return c.Plan.Start
	}
	return c.Plan.PerRound
}

// pose learns from the answers so far, and journals a round of new questions.
func (c *Campaign) pose(ctx context.Context, trainer *train.Trainer, count int) error {
	round := 0
	if !c.starting() {
		if err := c.learn(ctx, trainer); err != nil {
			return err
		}
		round = c.round() + 1
	}
	picks, err := c.choose(ctx, round, min(count, c.Plan.Budget-c.Spent))
	if err != nil {
		return err
	}
	for i := range picks {
		picks[i].Ask, picks[i].Round = len(c.Questions)+1+i, round
	}
	return c.note(picks...)
}

// learn brings the committee up to date. It is saved, so that a resumed campaign asks what this one would have.
func (c *Campaign) learn(ctx context.Context, trainer *train.Trainer) error {
	data := c.Data()
	if data.Len() == 0 || c.committee.knows(data) {
		return nil
	}
	fit, err := c.committee.learn(ctx, trainer, c.Ledger, data)
	if err != nil {
		return err
	}
	if c.OnFit != nil {
		c.OnFit(fit)
	}
	if err := c.note(record{Fit: &fit}); err != nil || c.dir == "" {
		return err
	}
	return c.committee.save(c.dir)
}

// Model trains on all the answers so far.
func (c *Campaign) Model(ctx context.Context, trainer *train.Trainer) (*model.Model, error) {
	if len(c.Labelled()) == 0 {
		return nil, errors.New("there are no answers to learn from")
	}
	if err := c.learn(ctx, trainer); err != nil {
		return nil, err
	}
	return c.committee.finish(ctx, trainer, c.Ledger)
}

func inputsOf(given *dataset.Set, bounds []Input) ([]Input, error) {
	if cells := len(given.X.Data) + len(given.Y.Data); cells > maxGivenCells {
		return nil, badinput.Errorf("--data has %d cells, which is over the limit of %d", cells, maxGivenCells)
	}
	columns := given.Columns.Inputs
	inputs := make([]Input, len(columns))
	for j, column := range columns {
		if column.Levels != nil {
			return nil, badinput.Errorf("--data: queries choose numbers, and the input %s holds categories: give it to --ignore", table.Quote(column.Name))
		}
		var values []float32
		for i := range given.Len() {
			if v := given.X.Row(i)[j]; v == v {
				values = append(values, v)
			}
		}
		if inputs[j].Name = column.Name; values != nil {
			inputs[j].Low, inputs[j].High = invert.Widen(slices.Min(values)), invert.Widen(slices.Max(values))
		}
	}
	for _, b := range bounds {
		j := table.Find(dataset.Names(columns), b.Name)
		if j < 0 {
			return nil, badinput.Errorf("--bound: %s is not among the inputs of --data, which are %s", table.Quote(b.Name), table.List(dataset.Names(columns)))
		}
		inputs[j].Low, inputs[j].High = b.Low, b.High
	}
	return inputs, nil
}

// givenRecords leaves out the rows with a missing input, which have no place.
func givenRecords(given *dataset.Set) []record {
	records := []record{{}}
	for _, target := range given.Columns.Targets {
		records[0].Outputs = append(records[0].Outputs, Output{target.Name, target.Levels != nil})
	}
	for i := range given.Len() {
		if slices.ContainsFunc(given.X.Row(i), func(v float32) bool { return v != v }) {
			continue
		}
		id := 1 + len(records)/2
		ask, answer, y := record{Ask: id, Reason: Given}, record{Answer: id}, given.Y.Row(i)
		for _, v := range given.X.Row(i) {
			ask.X = append(ask.X, invert.Widen(v))
		}
		for _, target := range given.Columns.Targets {
			if target.Levels != nil {
				answer.Y = append(answer.Y, target.Label(y))
			} else {
				answer.Y = append(answer.Y, numberCell(invert.Widen(y[0])))
			}
			y = y[target.Width():]
		}
		records = append(records, ask, answer)
	}
	return records
}

func numberCell(value float64) string {
	if value != value {
		return ""
	} else if value == math.Trunc(value) && math.Abs(value) < 1e15 {
		// A whole number may be a class, and must be spelt as a table spells it.
		return strconv.FormatInt(int64(value), 10)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}
