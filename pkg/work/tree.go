package work

import (
	"errors"
	"math/bits"
)

// Tree adds lanes in the one order that threads, workers and the coordinator share. It is for one goroutine.
type Tree struct {
	// spare holds a right-hand subtree for each height.
	spare [16]Sums
}

// Sum sets sums to the total of count lanes from first. whole either fills in a subtree's sums, or reports
// false to have its halves added. It must fill in a single lane.
func (t *Tree) Sum(task *Task, first, count int, sums Sums, whole func(first, count int, sums Sums) (bool, error)) error {
	if filled, err := whole(first, count, sums); filled {
		return err
	}
	half := count / 2
	right := &t.spare[bits.Len(uint(half))]
	*right = Resize(*right, len(sums))
	if err := errors.Join(t.Sum(task, first, half, sums, whole), t.Sum(task, first+half, half, *right, whole)); err != nil {
		return err
	}
	task.Add(sums, sums, *right)
	return nil
}
