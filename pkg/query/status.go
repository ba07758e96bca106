package query

import "slices"

// Status sums up a campaign.
type Status struct {
	Strategy Strategy `json:"strategy"`
	Budget   int      `json:"budget"`
	Spent    int      `json:"spent"`
	// Given rows cost nothing. Undefined ones are among the Answered, and Failed ones were given up.
	Given     int `json:"given"`
	Answered  int `json:"answered"`
	Undefined int `json:"undefined"`
	Failed    int `json:"failed"`
	Open      int `json:"open"`
	// LastError is why the latest question to fail did.
	LastError string `json:"last_error,omitempty"`
	// Classes counts the answers in each class, if there is one output and it has classes.
	Classes map[string]int `json:"classes,omitempty"`
	Rounds  []Fit          `json:"rounds"`
}

// Status sums up the ledger.
func (l *Ledger) Status() Status {
	s := Status{Strategy: l.Plan.Strategy, Budget: l.Plan.Budget, Spent: l.Spent, Rounds: slices.Concat([]Fit{}, l.Fits)}
	for _, q := range l.Questions {
		switch {
		case q.Reason == Given:
			s.Given++
		case q.Answer != nil:
			if s.Answered++; !q.defined() {
				s.Undefined++
			}
		case q.Dropped || q.Failures > 0 && !q.Out && l.Spent >= l.Plan.Budget:
			s.Failed++
		default:
			s.Open++
		}
		if q.Error != "" {
			s.LastError = q.Error
		}
	}
	if len(l.Outputs) == 1 && l.Outputs[0].Class {
		s.Classes = l.classes(0)
	}
	return s
}
