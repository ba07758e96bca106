package querylab

import (
	"context"
	"math"
	"strconv"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/search"
)

// Circle is the experiment of Oh, Marks and El-Sharkawi: the unit disc, seen through jitter of variance 0.05.
var Circle = &Problem{Name: "circle", Inputs: 2, Classes: true, Jitter: math.Sqrt(0.05), Budget: 150,
	Truth: func(x []float64) float64 { return class(square(x[0])+square(x[1]) < 1) }}

// Row is one training set and one energy.
type Row struct {
	// Random labels come first, and the rest are queries. Zero leaves their number to the defaults.
	Labels int  `json:"labels"`
	Random int  `json:"random,omitempty"`
	Jitter bool `json:"jittered_energy"`
	// Paper is the misclassified percentage that the paper reports from one run, if it does.
	Paper float64 `json:"paper,omitempty"`
	// Classic follows the paper: one sigmoid network, squared error, classic search and triplets.
	Classic  *Spread `json:"classic,omitempty"`
	Defaults *Spread `json:"defaults"`
}

// Table is the paper's five results, a control with as many labels as its queries take, and the default campaign.
type Table []Row

// Reproduce fills in the table, and shows each row to done.
func Reproduce(ctx context.Context, seeds int, done func(Row)) (t Table, err error) {
	t = Table{
		{Labels: 250, Random: 250, Paper: 6.35},
		{Labels: 75, Random: 75, Paper: 6.74}, {Labels: 75, Random: 75, Jitter: true, Paper: 7.51},
		{Labels: 150, Random: 75, Paper: 4.35}, {Labels: 150, Random: 75, Jitter: true, Paper: 2.58},
		{Labels: 150, Random: 150}, {Labels: 150, Random: 150, Jitter: true},
		{Labels: 150}, {Labels: 150, Jitter: true},
	}
	for i := range t {
		row := &t[i]
		if row.Random > 0 {
			if row.Classic, err = Circle.Measure(ctx, seeds, row.AsPaper); err != nil {
				return nil, err
			}
		}
		if row.Defaults, err = Circle.Measure(ctx, seeds, row.AsDefaults); err != nil {
			return nil, err
		}
		done(*row)
	}
	return t, nil
}

// AsDefaults changes only what the row states.
func (r Row) AsDefaults(plan *query.Plan) {
	if plan.Budget, plan.Start = r.Labels, r.Random; r.Random == r.Labels {
		plan.Strategy = query.Random
	}
	if r.Jitter {
		plan.Training.Jitter = strconv.FormatFloat(Circle.Jitter, 'g', 4, 64)
	}
}

// AsPaper is AsDefaults with the paper's learner and queries. It gives no network, so the size is ours.
func (r Row) AsPaper(plan *query.Plan) {
	plan.Strategy, plan.Members, plan.Penalty = query.Paper, 1, new(0.)
	o := &plan.Training
	o.Method, o.Hidden, o.Activation, o.Loss = search.Classic, []int{8}, mlp.Sigmoid, energy.Squared
	r.AsDefaults(plan)
}

// Name describes the row's training set.
func (r Row) Name() string {
	switch r.Random {
	case 0:
		return strconv.Itoa(r.Labels) + " in the default campaign"
	case r.Labels:
		return strconv.Itoa(r.Labels) + " random"
	}
	return strconv.Itoa(r.Random) + " random + " + strconv.Itoa(r.Labels-r.Random) + " queries"
}

// Energy names the row's energy.
func (r Row) Energy() string {
	if r.Jitter {
		return "jittered"
	}
	return "plain"
}
