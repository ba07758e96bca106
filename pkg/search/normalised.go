package search

import "example.com/sounder/pkg/work"

// normalised is guided search's step rule on backpropagated gradients. Comparing the two shows
// what the probes cost or gain, apart from the step rule.
type normalised struct {
	*guided
	sums work.Sums
}

func (n *normalised) Ask(task *work.Task) { n.offer(task, work.Gradient) }

func (n *normalised) Tell(task *work.Task, sums work.Sums, progress float64) {
	// A probe's sums are a gradient's, followed by moments, which stay zero.
	n.sums = work.Resize(n.sums, n.Spec.SumsLen(&work.Task{Kind: work.Probe, Params: n.basis.params}))
	copy(n.sums, sums)
	n.guided.Tell(task, n.sums, progress)
}
