package work

import (
	"fmt"
	"maps"
	"slices"

	"example.com/sounder/pkg/internal/kernel"
)

// Kind says what a task asks for.
type Kind uint8

const (
	// Score asks only for the energy.
	Score Kind = iota + 1
	// Probe asks for each weight's credit, found by perturbing the hidden biases. See Probing.
	Probe
	// Gradient asks for half of the energy's gradient, by backpropagation.
	Gradient
	// Sweep asks for the weights that backpropagation reaches by a step after each pattern.
	Sweep
	// Perturb asks for the energies of random candidates. See Perturbing.
	Perturb
	// PerturbWorst is Perturb for the worst-case energy, whose lanes are joined by taking the larger.
	PerturbWorst
)

// Task is one round's work for every lane.
type Task struct {
	Kind Kind
	// Round selects the rows and the random numbers.
	Round int
	// Blocks is how many of its blocks each lane draws. A lane with fewer uses each once.
	Blocks int
	// Held draws them from Fit.Held.
	Held bool
	// Coarse halves what crosses the wire: Weights, and the Body of the sums at every node of the
	// tree, are rounded to bfloat16. The low 16 bits of each of those floats are then zero.
	Coarse  bool
	Weights []float32
	// Params depends on Kind.
	Params []float32
}

// method is the worker's half of one kind of task.
type method interface {
	// check refuses malformed Params.
	check(spec *Spec, task *Task) error
	bodyLen(spec *Spec, task *Task) int
	// add computes the blocks that the lane has loaded, and adds to sums. On a lane's first pass
	// the body holds rubbish, and must be overwritten.
	add(l *lane, task *Task, body []float32)
}

var methods = map[Kind]method{Score: scoring{}, Probe: probing{}, Gradient: backpropagation{}, Sweep: sweeping{},
	Perturb: perturbing{}, PerturbWorst: perturbing{}}

// Kinds lists every kind of task.
func Kinds() []Kind { return slices.Sorted(maps.Keys(methods)) }

// Check refuses a task that does not belong to the fit.
func (f *Fit) Check(task *Task) error {
	m, known := methods[task.Kind]
	switch {
	case !known:
		return fmt.Errorf("unknown kind of task %d", task.Kind)
	case task.Round < 0 || task.Blocks < 1 || f.Set(task) == nil:
		return fmt.Errorf("round %d asks for %d blocks that the fit does not have", task.Round, task.Blocks)
	case len(task.Weights) != f.Shape.Len():
		return fmt.Errorf("a task has %d weights, and the network %d", len(task.Weights), f.Shape.Len())
	}
	return m.check(&f.Spec, task)
}

// HeadLen is the number of floats before the body of Sums. They are never coarse.
const HeadLen = kernel.Group

// Sums is a task's result over some lanes.
type Sums []float32

// SumsLen is the length of a task's sums.
func (s *Spec) SumsLen(task *Task) int { return HeadLen + methods[task.Kind].bodyLen(s, task) }

// Energy is the energy of the task's weights for each active target, on the rows drawn,
// or else their worst miss.
func (s Sums) Energy() float64 { return float64(s[0])/float64(s[1]) + float64(s[3]) }

// Mass is the weighted number of active targets in the rows drawn.
func (s Sums) Mass() float32 { return s[1] }

// Patterns is the weighted number of rows drawn.
func (s Sums) Patterns() float32 { return s[2] }

// Body is the part that depends on the kind of task.
func (s Sums) Body() []float32 { return s[HeadLen:] }

// Add is a node of the tree: it sets dst to the sum of two sibling subtrees. dst may be either.
func (t *Task) Add(dst, left, right Sums) {
	addHeads(dst, left, right)
	t.addBodies(dst.Body(), left.Body(), right.Body())
}

func addHeads(dst, left, right Sums) {
	worst := max(left[3], right[3])
	kernel.Add(dst[:HeadLen], left, right)
	dst[3] = worst
}

func (t *Task) addBodies(dst, left, right []float32) {
	switch {
	case t.Kind == PerturbWorst:
		kernel.Largest(dst, left, right)
	case t.Coarse:
		kernel.AddCoarse(dst, left, right)
	default:
		kernel.Add(dst, left, right)
	}
}

// Floats returns n zeros, aligned as the kernels like them.
func Floats(n int) []float32 { return kernel.Floats(n) }

// Resize returns n floats of any value, in buffer if it is large enough.
func Resize(buffer []float32, n int) []float32 {
	if cap(buffer) < n {
		return Floats(n)
	}
	return buffer[:n]
}
