package objective

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/work"
)

// So many failures in a row mean that the program is broken, and not unlucky. Fewer are enough if it has never answered.
const maxFailures, maxFirstFailures = 25, 5

// box evaluates candidates through the black box.
type box struct {
	caller call.Caller
	spec   *work.Spec
	failed func(error)

	mu                            sync.Mutex
	evaluations, failures, inARow int
}

// trial is a candidate and what became of it.
type trial struct {
	weights []float32
	// energy is infinite if the black box failed.
	energy float64
	// outputs and residuals are nil if the black box gave only an energy.
	outputs, residuals []Row
}

func (t *trial) ok() bool { return finite(t.energy) }

// rounded returns a candidate as the black box gets it.
func (b *box) rounded(weights []float32) *mlp.Net {
	net := &mlp.Net{Shape: b.spec.Shape, Weights: slices.Clone(weights)}
	mlp.NewRounder(&net.Shape).Round(net.Weights)
	return net
}

// try evaluates candidates side by side, as far as there are processes for them.
func (b *box) try(ctx context.Context, s *sample, candidates ...[]float32) ([]trial, error) {
	trials := make([]trial, len(candidates))
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(max(b.caller.Slots(Handler), 1))
	for i, weights := range candidates {
		group.Go(func() error {
			if err := inner.Err(); err != nil {
				return err
			}
			trials[i].weights = weights
			err := b.ask(inner, s, &trials[i])
			if inner.Err() != nil {
				return inner.Err()
			}
			if err != nil {
				trials[i].energy, trials[i].residuals = math.Inf(1), nil
			}
			return b.count(err)
		})
	}
	return trials, group.Wait()
}

func (b *box) ask(ctx context.Context, s *sample, t *trial) error {
	line, err := b.caller.Call(ctx, Handler, encode(b.rounded(t.weights), s.encoded))
	if err != nil {
		return err
	}
	reply, err := decode(line, len(s.inputs), b.spec.Shape.Outputs())
	if err != nil {
		return err
	}
	if t.outputs = reply.Outputs; t.outputs != nil {
		if t.energy, t.residuals, err = s.measure(b.spec, t.outputs); err != nil {
			return err
		}
	}
	if reply.Energy != nil {
		t.energy = *reply.Energy
	}
	if !t.ok() {
		return fmt.Errorf("its energy is %v", t.energy)
	}
	return nil
}

func (b *box) count(failure error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.evaluations++; failure == nil {
		b.inARow = 0
		return nil
	}
	b.failures, b.inARow = b.failures+1, b.inARow+1
	if b.inARow >= maxFailures || b.inARow == b.evaluations && b.inARow >= maxFirstFailures {
		return fmt.Errorf("the objective failed %d times in a row: %w", b.inARow, failure)
	}
	if b.failed != nil {
		b.failed(failure)
	}
	return nil
}

// insist evaluates one candidate until the black box answers.
func (b *box) insist(ctx context.Context, s *sample, weights []float32) (trial, error) {
	for {
		trials, err := b.try(ctx, s, weights)
		if err != nil || trials[0].ok() {
			return trials[0], err
		}
	}
}
