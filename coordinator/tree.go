package coordinator

import (
	"math/bits"

	"example.com/sounder/coordinator/sched"
	"example.com/sounder/internal/wire"
	"example.com/sounder/pkg/work"
)

// tree adds the top of a task's tree, above the subtrees that workers have added.
type tree struct {
	total work.Sums
	// spare holds a right-hand subtree for each height.
	spare [16]work.Sums
}

// sum returns the total of a task whose results cover every lane, some of them perhaps twice.
func (t *tree) sum(p *pending, lanes int) work.Sums {
	t.total = work.Resize(t.total, p.length)
	t.subtree(p, sched.Span{Count: lanes}, t.total)
	return t.total
}

func (t *tree) subtree(p *pending, span sched.Span, sums work.Sums) {
	if payload, whole := p.results[span]; whole {
		wire.UnpackSums(sums, payload, p.task.Coarse)
		return
	}
	half := span.Count / 2
	right := &t.spare[bits.Len(uint(half))]
	*right = work.Resize(*right, len(sums))
	t.subtree(p, sched.Span{First: span.First, Count: half}, sums)
	t.subtree(p, sched.Span{First: span.First + half, Count: half}, *right)
	p.task.Add(sums, sums, *right)
}
