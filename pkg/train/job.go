package train

import (
	"time"

	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/work"
)

// Job is one fit with every choice made. Its outcome depends on nothing else, unless it has a Time.
type Job struct {
	// Name tells the fits of one run apart, in its history and its checkpoints.
	Name string
	work.Fit
	// Start holds the first weights. Nil draws them from the seed.
	Start  []float32
	Method search.Method
	Tuning search.Tuning
	// The fit ends after Rounds or Time, whichever is set and comes first.
	Rounds int
	Time   time.Duration
	// Blocks is how many each lane draws in a round.
	Blocks int
	// Checks is how many times the current weights are scored as a candidate.
	Checks int
	// Overlap sends each round out before the last has come back, which hides the wire.
	Overlap bool
}

// Outcome is where a fit stands.
type Outcome struct {
	// Best holds the weights of the lowest-energy candidate, which was found at BestRound.
	Best      []float32
	BestRound int
	// Energy is Best's and FirstEnergy the starting weights', for each active target and in the
	// network's units. They are measured on the held-out rows if the job has some.
	Energy, FirstEnergy float64
	Rounds              int
	// Elapsed is training time, without waits for workers.
	Elapsed time.Duration
	// Retreats counts the times that the search blew up and went back to Best.
	Retreats int
	// Stalled says that the search has stopped finding better candidates.
	Stalled bool
}

// Net returns the best candidate of a job as a network.
func (o *Outcome) Net(job *Job) *mlp.Net { return &mlp.Net{Shape: job.Shape, Weights: o.Best} }

// Progress is what a fit reports after each round and each check.
type Progress struct {
	Job *Job
	Outcome
	// Done runs from 0 to 1.
	Done float64
	// Candidate is set after a check, to the weights that were scored.
	Candidate []float32
	// Latest is the energy of Candidate, or else that of the round's own rows.
	Latest float64
}

// Checkpoint is all of a fit's state between two rounds.
type Checkpoint struct {
	Outcome
	// Checked counts the checks made, that of the starting weights included.
	Checked int
	// Pending holds the tasks that were asked for and not yet told.
	Pending []*work.Task
	// Memory is the search's.
	Memory [][]float32
}

// Checkpoints keeps the latest checkpoint of each job, by name. It is safe for concurrent use.
type Checkpoints interface {
	// Load returns nil if there is none.
	Load(job string) (*Checkpoint, error)
	Save(job string, c *Checkpoint) error
}
