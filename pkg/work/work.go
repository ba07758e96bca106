// Package work is what lies between a search and whatever evaluates it: tasks, their sums, and
// the computation of a lane, which is the same on a thread and on a remote worker.
//
// A task's sums are a function of the fit and the task alone. Lanes are added in one fixed binary
// tree, so it does not matter who computes which lane, or how often.
package work

import (
	"context"
	"fmt"
	"math/bits"
	"time"

	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/shard"
)

// Evaluator computes tasks. Threads is one, and a cluster's coordinator is the other.
type Evaluator interface {
	// Open starts a fit. Several may be open at once, each used by one goroutine.
	Open(ctx context.Context, fit *Fit) (Session, error)
}

// Session computes the tasks of one fit, in order.
type Session interface {
	// Submit queues a task, which must not change until it is collected. At most MaxQueued wait at a time.
	Submit(task *Task)
	// Collect returns the sums of the oldest task, over all lanes. They are valid until the next Collect.
	Collect(ctx context.Context) (Sums, error)
	// Idle is the time so far for which Collect has waited with nobody to do the work.
	Idle() time.Duration
	Close()
}

// MaxQueued is how many tasks a session holds: one being computed, and the next.
const MaxQueued = 2

// MaxLanes bounds Spec.Lanes.
const MaxLanes = 4096

// Spec is what stays the same throughout a fit, apart from its data.
type Spec struct {
	Shape  mlp.Shape   `json:"shape"`
	Energy energy.Spec `json:"energy"`
	Seed   noise.Key   `json:"seed"`
	// Lanes is a power of two. Block b of a set belongs to lane b mod Lanes.
	Lanes int `json:"lanes"`
}

// Validate refuses a spec that lanes could not be computed for.
func (s *Spec) Validate() error {
	if s.Lanes < 1 || s.Lanes > MaxLanes || bits.OnesCount(uint(s.Lanes)) != 1 {
		return fmt.Errorf("%d lanes is not a power of two up to %d", s.Lanes, MaxLanes)
	}
	if err := s.Shape.Validate(); err != nil {
		return err
	}
	return s.Energy.Validate(&s.Shape)
}

// Layout is the layout of the fit's blocks.
func (s *Spec) Layout() shard.Layout {
	return shard.Layout{Inputs: s.Shape.Inputs, Outputs: s.Shape.Outputs()}
}

// Fit is the training of one network on one set of blocks.
type Fit struct {
	Spec
	Train shard.Set
	// Held, if set, is data that candidates are scored on and never trained on.
	Held shard.Set
}

// Set returns the blocks that a task draws from.
func (f *Fit) Set(task *Task) shard.Set {
	if task.Held {
		return f.Held
	}
	return f.Train
}
