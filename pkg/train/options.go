package train

import (
	"cmp"
	"slices"
	"time"

	"example.com/sounder/pkg/active"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/search"
)

// Effort trades time for accuracy.
type Effort string

// The efforts.
const (
	Quick  Effort = "quick"
	Normal Effort = "normal"
	Best   Effort = "best"
)

// Efforts lists every effort.
var Efforts = []Effort{Quick, Normal, Best}

// Limits on the options of the same names.
const (
	MaxScale     = 512
	MaxCommittee = 64
	MaxFolds     = 1000
)

// Options are the user's choices. What is left at zero is chosen from the data.
type Options struct {
	// From is a model to go on training. Its columns, scaling and networks are kept.
	From *model.Model `json:"from,omitempty"`

	Method     search.Method  `json:"method,omitempty"`
	Effort     Effort         `json:"effort,omitempty"`
	Hidden     []int          `json:"hidden,omitempty"`
	Activation mlp.Activation `json:"activation,omitempty"`
	Loss       energy.Loss    `json:"loss,omitempty"`
	Steps
	// Arithmetic is what the network is trained through, and Bits the short way to set both of its widths.
	Arithmetic mlp.Arithmetic `json:"arithmetic,omitzero"`
	Bits       int            `json:"bits,omitempty"`
	// Active, if set, says from the inputs which targets count. The model carries it.
	Active *active.Rule `json:"active,omitempty"`
	// AMSE divides each pattern's energy by its number of active outputs.
	AMSE bool `json:"amse,omitempty"`
	// Jitter gives standard deviations in the data's units: "0.22" for every input, or
	// "tau*=0.1,g*=2%", where a percentage is of the column's own standard deviation.
	Jitter string `json:"jitter,omitempty"`
	// JitterCovariance gives a full covariance instead.
	JitterCovariance [][]float64 `json:"jitter_covariance,omitempty"`
	Seed             uint64      `json:"seed,omitempty"`
	// Rounds runs exactly that many. Time paces the schedule by training time.
	Rounds int           `json:"rounds,omitempty"`
	Time   time.Duration `json:"time,omitempty"`
	// Scale makes each round this many times larger, to keep more cores busy.
	Scale int `json:"scale,omitempty"`
	// Committee is how many networks are averaged.
	Committee int `json:"committee,omitempty"`
	// Folds also trains that many models, each without one part of the rows, to score them on it.
	Folds int `json:"folds,omitempty"`
	// KeepWild trains even on targets that look like slips.
	KeepWild bool `json:"keep_wild,omitempty"`
}

// complete fills in the defaults that do not depend on the data, and refuses what makes no sense.
func (o Options) complete() (Options, error) {
	if err := o.inherit(); err != nil {
		return o, err
	}
	o.Activation, o.Loss = cmp.Or(o.Activation, mlp.SiLU), cmp.Or(o.Loss, energy.CrossEntropy)
	o.Method, o.Effort, o.Scale = cmp.Or(o.Method, defaultMethod(o.Loss)), cmp.Or(o.Effort, Normal), cmp.Or(o.Scale, 1)
	switch {
	case !slices.Contains(Efforts, o.Effort):
		return o, badinput.Errorf("unknown effort %q: choose one of %v", o.Effort, Efforts)
	case o.Rounds < 0 || o.Time < 0:
		return o, badinput.Errorf("--rounds and --time cannot be negative")
	case o.Scale < 1 || o.Scale > MaxScale:
		return o, badinput.Errorf("--scale must be from 1 to %d", MaxScale)
	case o.Committee < 0 || o.Committee > MaxCommittee:
		return o, badinput.Errorf("--committee must be from 1 to %d", MaxCommittee)
	case o.Folds < 0 || o.Folds == 1 || o.Folds > MaxFolds:
		return o, badinput.Errorf("--folds must be from 2 to %d", MaxFolds)
	case o.Jitter != "" && o.JitterCovariance != nil:
		return o, badinput.Errorf("give --jitter or --jitter-cov, not both")
	}
	err := cmp.Or(o.Method.Validate(), o.validateSteps(), o.completeArithmetic())
	return o, err
}
