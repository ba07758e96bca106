// Package query learns from an oracle that is costly to ask, by choosing what to ask it.
package query

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/invert"
	"example.com/sounder/pkg/table"
	"example.com/sounder/pkg/train"
)

// Strategy is how questions are chosen.
type Strategy string

const (
	// Boundary asks, in small rounds, along the boundaries of a committee's members, or where they
	// disagree about a number. Some of each round explores.
	Boundary Strategy = "boundary"
	// Paper trains one network on random points, and then asks one round of triplets on its boundary.
	Paper Strategy = "paper"
	// Random asks at uniformly random points.
	Random Strategy = "random"
)

// Strategies lists every strategy.
var Strategies = []Strategy{Boundary, Paper, Random}

// Limits on a campaign.
const (
	MaxBudget   = 100_000
	MaxInputs   = invert.MaxFree
	MaxClasses  = 100
	MaxParallel = 1024
	maxMembers  = 64
)

// NoStart is the Start of a plan with no random rows, since zero asks for the default.
const NoStart = math.MinInt

// Input is one input of the oracle, and the range that may be asked about.
type Input struct {
	Name string  `json:"name"`
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// ParseInput reads NAME=LO:HI, or NAME=VALUE for an input that does not vary.
func ParseInput(text string) (in Input, err error) {
	at := strings.LastIndex(text, "=")
	if in.Name = strings.TrimSpace(text[:max(at, 0)]); in.Name == "" {
		return in, badinput.Errorf("write NAME=LO:HI, such as speed=0:2.5")
	}
	in.Low, in.High, err = invert.ParseRange(text[at+1:])
	return in, err
}

// Plan is what a campaign was asked to do. What is left at zero is chosen for it.
type Plan struct {
	Inputs []Input `json:"inputs"`
	// Classify takes the answers as classes.
	Classify bool `json:"classify,omitempty"`
	// Budget counts every row sent to the oracle, repeats included.
	Budget int `json:"budget"`
	// Start is how many rows are asked at random before any is chosen, and PerRound how many between two fits.
	Start    int      `json:"start"`
	PerRound int      `json:"per_round"`
	Strategy Strategy `json:"strategy"`
	// Members is the size of the committee.
	Members int `json:"members"`
	// Penalty times the squared weights is added to the summed energy. Without one, a committee finds
	// its own on held-out answers.
	Penalty  *float64      `json:"penalty,omitempty"`
	Training train.Options `json:"training"`
	Calls    Calls         `json:"calls"`
	// ByHand says that a person answers, through Ask and Tell.
	ByHand bool `json:"by_hand,omitempty"`
}

// Calls says how the oracle is called.
type Calls struct {
	// Command and Dir record a shell oracle, so that the campaign can be resumed.
	Command string `json:"command,omitempty"`
	Dir     string `json:"dir,omitempty"`
	// Batch is the most rows in a call. By default calls start with one, and grow while they are quick and succeed.
	Batch int `json:"batch,omitempty"`
	// Parallel is how many calls run at once. The default is one.
	Parallel int `json:"parallel,omitempty"`
	// Timeout ends a call. The default is twenty times the slowest good call so far, and at least ten minutes.
	Timeout time.Duration `json:"timeout,omitempty"`
	// Retries is how many more times a row is sent after it fails.
	Retries int `json:"retries"`
}

// complete fills in the defaults for a campaign that begins with some rows known.
func (p Plan) complete(known int) Plan {
	p.Strategy = cmp.Or(p.Strategy, Boundary)
	start, rounds, members := max(p.Budget/5, min(p.Budget/2, 4*len(p.Inputs)), 1), 12, 4
	if p.Strategy == Paper {
		start, rounds, members = max(p.Budget/2, 1), 1, 1
	}
	p.Start, p.Members = cmp.Or(p.Start, max(start-known, 0)), cmp.Or(p.Members, members)
	if p.Start == NoStart {
		p.Start = 0
	}
	p.PerRound = cmp.Or(p.PerRound, max((p.Budget-p.Start+rounds-1)/rounds, 3))
	return p
}

func (p Plan) validate() error {
	switch c := p.Calls; {
	case len(p.Inputs) > MaxInputs || !slices.ContainsFunc(p.Inputs, func(in Input) bool { return in.Low < in.High }):
		return badinput.Errorf("give a --bound NAME=LO:HI for each input: at least one must vary, and there may be up to %d", MaxInputs)
	case p.Budget < 1 || p.Budget > MaxBudget:
		return badinput.Errorf("--budget must be from 1 to %d", MaxBudget)
	case p.Start < 0 || p.Start > p.Budget:
		return badinput.Errorf("--start must be from 0 to the budget of %d, which includes it", p.Budget)
	case p.PerRound < 1:
		return badinput.Errorf("--per-round must be above zero")
	case !slices.Contains(Strategies, p.Strategy):
		return badinput.Errorf("unknown strategy %q: choose one of %v", p.Strategy, Strategies)
	case p.Members < 1 || p.Members > maxMembers:
		return badinput.Errorf("--members must be from 1 to %d", maxMembers)
	case p.Penalty != nil && !(*p.Penalty >= 0 && *p.Penalty <= 1e6):
		return badinput.Errorf("--penalty must be from 0 to a million")
	case c.Batch < 0 || c.Timeout < 0 || c.Retries < 0:
		return badinput.Errorf("--batch, --timeout and --retries cannot be negative")
	case c.Parallel < 0 || c.Parallel > MaxParallel:
		return badinput.Errorf("--parallel must be from 1 to %d", MaxParallel)
	}
	seen := map[string]bool{}
	for _, in := range p.Inputs {
		switch size := max(math.Abs(in.Low), math.Abs(in.High)); {
		case seen[in.Name]:
			return badinput.Errorf("--bound: %s is given twice", table.Quote(in.Name))
		case !(in.Low <= in.High && size <= 1e30):
			return badinput.Errorf("--bound: %s needs both ends, as LO:HI, and within 1e30", table.Quote(in.Name))
		case in.Low < in.High && in.High-in.Low < max(1e-5*size, 1e-30):
			return badinput.Errorf("--bound: the range of %s is too narrow for its size: have the oracle take an offset from %g", table.Quote(in.Name), in.Low)
		}
		seen[in.Name] = true
	}
	// A fault in the training options must not wait to be found until answers have been paid for.
	target := dataset.Column{Name: "y"}
	if p.Classify {
		target.Levels = []string{"0", "1"}
	}
	_, err := train.Prepare(&dataset.Set{Columns: &dataset.Schema{Inputs: p.columns(), Targets: []dataset.Column{target}},
		X: dataset.NewMatrix(1, len(p.Inputs)), Y: dataset.NewMatrix(1, 1)}, p.Training)
	return err
}

func (p Plan) columns() []dataset.Column {
	columns := make([]dataset.Column, len(p.Inputs))
	for i, in := range p.Inputs {
		columns[i].Name = in.Name
	}
	return columns
}

func (p Plan) names() []string { return dataset.Names(p.columns()) }
