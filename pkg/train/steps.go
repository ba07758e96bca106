package train

import (
	"cmp"
	"math"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/search"
)

// Steps are the choices that Jung et al. make about step sizes.
type Steps struct {
	// Step is backpropagation's step size, on the mean energy of an active target.
	Step float32 `json:"step,omitempty"`
	// PerPattern steps after every pattern, on one core, and not after every round.
	PerPattern bool `json:"per_pattern,omitempty"`
	// SSM, step size modification, divides the step of the weights into each output by the share
	// of patterns in which it is active. SSMCap, if set, bounds that gain.
	SSM    bool    `json:"ssm,omitempty"`
	SSMCap float32 `json:"ssm_cap,omitempty"`
}

func (o Options) validateSteps() error {
	switch {
	case o.Method != search.Backprop && (o.Step != 0 || o.PerPattern):
		return badinput.Errorf("--step and --per-pattern need --method backprop")
	case o.Method == search.Guided && (o.SSM || o.SSMCap != 0):
		return badinput.Errorf("--ssm needs --method backprop or classic: the guided search already evens out each output's step")
	case !(o.Step >= 0 && o.Step <= math.MaxFloat32):
		return badinput.Errorf("--step must be a number above zero")
	case o.SSMCap != 0 && !(o.SSMCap >= 1 && o.SSMCap <= math.MaxFloat32):
		return badinput.Errorf("--ssm-cap must be a number from 1 up")
	case o.PerPattern && (o.Jitter != "" || o.JitterCovariance != nil || o.Scale > 1):
		return badinput.Errorf("--per-pattern takes neither jitter nor --scale: leave it out to train in batches")
	}
	return nil
}

// outputSteps is each output's gain under step size modification, or nil without it.
func (p *Problem) outputSteps() []float32 {
	if !p.Options.SSM && p.Options.SSMCap == 0 {
		return nil
	}
	gains := make([]float32, len(p.Blank.Seen))
	for m, seen := range p.Blank.Seen {
		if seen > 0 {
			gains[m] = min(float32(p.Rows)/float32(seen), cmp.Or(p.Options.SSMCap, math.MaxFloat32))
		}
	}
	return gains
}

// setSteps applies the options above to a job whose other choices are made.
func (p *Problem) setSteps(job *Job) {
	job.Tuning.OutputSteps = p.outputSteps()
	if job.Method != search.Backprop {
		return
	}
	cells := 0
	for _, seen := range p.Blank.Seen {
		cells += seen
	}
	// The energy is a mean over active targets, so the more there are, the less each pulls and the longer a step may be.
	active := float64(cells) / float64(p.Rows)
	step := cmp.Or(p.Options.Step, float32(0.5*kernel.Pow(active, 1./3)))
	if p.Options.PerPattern {
		step = cmp.Or(p.Options.Step, float32(0.03*math.Sqrt(active)))
		job.Tuning.PerPattern, job.Overlap = true, false
		job.Blocks, job.Lanes = job.Blocks*job.Lanes, 1
		if !p.Options.AMSE {
			step /= float32(active)
		}
	}
	job.Tuning.Step, job.Tuning.ReadoutStep = step, step
}
