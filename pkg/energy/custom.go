package energy

import (
	"fmt"
	"slices"
	"sync"

	"example.com/sounder/pkg/internal/kernel"
)

// Custom is a loss of the user's own. It must give the same bits for the same arguments, keep
// neither slice, and be safe for concurrent use.
type Custom interface {
	// Energy returns one pattern's loss. Numbers are in the data's units, classes are probabilities,
	// and a NaN target is "don't care".
	Energy(outputs, targets []float32) float32
}

// Sloper is a Custom with a derivative, which every method can train on. Others need classic search.
type Sloper interface {
	Custom
	// Slopes sets dst to the derivative of Energy with respect to each output.
	Slopes(dst, outputs, targets []float32)
}

var customs sync.Map

// Register names a custom loss. Workers are sent the name, so each must have registered it too.
// It panics if the name is taken.
func Register(name string, custom Custom) Loss {
	if _, taken := customs.LoadOrStore(Loss(name), custom); taken || name == "" || slices.Contains(Losses, Loss(name)) {
		panic(fmt.Sprintf("energy: there is already a loss called %q", name))
	}
	return Loss(name)
}

// Known lists the built-in losses, then the registered ones.
func Known() []Loss {
	known := slices.Clone(Losses)
	for name := range customs.Range {
		known = append(known, name.(Loss))
	}
	slices.Sort(known[len(Losses):])
	return known
}

// Custom reports whether the loss is not built in.
func (l Loss) Custom() bool { return !slices.Contains(Losses, l) }

func (l Loss) custom() Custom {
	found, _ := customs.Load(l)
	custom, _ := found.(Custom)
	return custom
}

// Units takes the network's outputs to the data's units: Centre + Spread * output.
type Units struct {
	Centre []float32 `json:"centre"`
	Spread []float32 `json:"spread"`
}

func (u *Units) restore(dst, standard []float32) {
	copy(dst, standard)
	if u != nil {
		kernel.Multiply(dst, dst, u.Spread)
		kernel.Add(dst, dst, u.Centre)
	}
}

func (m *Meter) customPattern(logits, targets []float32) float32 {
	copy(m.outputs, logits)
	m.heads.Squash(m.outputs)
	m.units.restore(m.userOutputs, m.outputs)
	m.units.restore(m.userTargets, targets)
	if sloper, ok := m.custom.(Sloper); ok {
		clear(logits)
		sloper.Slopes(logits, m.userOutputs, m.userTargets)
		for i, target := range targets {
			if logits[i] /= 2; !Active(target) {
				logits[i] = 0
			} else if m.units != nil {
				logits[i] *= m.units.Spread[i]
			}
		}
		m.heads.Bend(logits, m.outputs)
	}
	return m.custom.Energy(m.userOutputs, m.userTargets)
}
