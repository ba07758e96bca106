package query

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"example.com/sounder/pkg/table"
)

const (
	// A campaign stops when this many calls fail in a row, before and after its first good one.
	patienceAtFirst, patienceLater = 8, 20
	// quickCall is how long a call may take for the next to be larger. It bounds what a crash loses.
	quickCall = 2 * time.Second
	// leastTimeout is the shortest that a default time-out can be.
	leastTimeout = 10 * time.Minute
	workerPoll   = 50 * time.Millisecond
)

var errInterrupted = errors.New("the campaign stopped before the answer came")

// dispatcher sends open questions to the oracle, and journals what comes back.
type dispatcher struct {
	*Campaign
	oracle Oracle
	queue  []*Question
	// grown is the default size of a call.
	grown            int
	slowest          time.Duration
	answered, failed int
	// streak counts the calls that have failed since one did not.
	streak    int
	lastError error
}

type outcome struct {
	batch []*Question
	reply *Reply
	err   error
	took  time.Duration
}

func newDispatcher(c *Campaign, oracle Oracle) *dispatcher {
	return &dispatcher{Campaign: c, oracle: oracle, grown: 1}
}

// writeOff records as failed the calls that an earlier process never heard back from.
func (d *dispatcher) writeOff() error {
	var records []record
	for _, q := range d.where(func(q *Question) bool { return q.Out }) {
		records = append(records, record{Fail: q.ID, Error: errInterrupted.Error()})
	}
	return d.note(records...)
}

// drain returns once no open question can be paid for. Even when it fails, it first records every call that it started.
func (d *dispatcher) drain(ctx context.Context) (err error) {
	d.queue = d.where((*Question).open)
	outcomes, running := make(chan outcome), 0
	for {
		err = cmp.Or(err, ctx.Err())
		wanted := err == nil && len(d.queue) > 0 && d.Spent < d.Plan.Budget
		if slots := d.slots(); wanted && running < slots {
			var batch []*Question
			if batch, err = d.send(slots - running); err == nil {
				running++
				timeout, inputs := d.timeout(), d.Plan.names()
				go func() { outcomes <- ask(ctx, d.oracle, inputs, batch, timeout) }()
			}
			continue
		}
		if !wanted && running == 0 {
			return err
		}
		select {
		case o := <-outcomes:
			running--
			err = cmp.Or(err, d.receive(o, ctx.Err() != nil))
		case <-time.After(workerPoll):
		}
	}
}

func (d *dispatcher) slots() int {
	if workers, ok := d.oracle.(Workers); ok {
		return workers.Slots(Handler)
	}
	return max(d.Plan.Calls.Parallel, 1)
}

func (d *dispatcher) timeout() time.Duration {
	if d.Plan.Calls.Timeout == 0 && d.answered > 0 {
		return max(20*d.slowest, leastTimeout)
	}
	return d.Plan.Calls.Timeout
}

// send takes the next batch from the queue, leaving a share for each free slot. A row that has failed goes alone.
func (d *dispatcher) send(free int) ([]*Question, error) {
	size := min(cmp.Or(d.Plan.Calls.Batch, d.grown), (len(d.queue)+free-1)/free, d.Plan.Budget-d.Spent)
	if suspect := slices.IndexFunc(d.queue[:size], func(q *Question) bool { return q.Failures > 0 }); suspect >= 0 {
		size = max(suspect, 1)
	}
	batch := d.queue[:size:size]
	d.queue = d.queue[size:]
	records := make([]record, size)
	for i, q := range batch {
		records[i].Send = q.ID
	}
	return batch, d.note(records...)
}

func ask(ctx context.Context, oracle Oracle, inputs []string, batch []*Question, timeout time.Duration) outcome {
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, fmt.Errorf("no answer within the time-out of %v", timeout))
		defer cancel()
	}
	rows := make([][]float64, len(batch))
	for i, q := range batch {
		rows[i] = slices.Clone(q.X)
	}
	began := time.Now()
	reply, err := oracle.Ask(ctx, inputs, rows)
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil:
		err = context.Cause(ctx)
	case err == nil && (reply == nil || len(reply.Rows) != len(rows) ||
		slices.ContainsFunc(reply.Rows, func(cells []string) bool { return len(cells) != len(reply.Outputs) })):
		err = fmt.Errorf("the reply does not have %s with a cell for each output", table.Count(len(rows), "row"))
	}
	return outcome{batch, reply, err, time.Since(began)}
}

func (d *dispatcher) receive(o outcome, stopping bool) error {
	var outputs []Output
	var cols []int
	if o.err == nil {
		outputs, cols, o.err = d.outputsOf(o.reply.Outputs)
	} else if stopping {
		o.err = errInterrupted
	}
	var records []record
	check, failures := d.checker(outputs), 0
	for i, q := range o.batch {
		cells, err := make([]string, len(cols)), o.err
		for j := 0; j < len(cols) && err == nil; j++ {
			cells[j], err = check.accept(j, o.reply.Rows[i][cols[j]])
		}
		if err == nil {
			records = append(records, record{Answer: q.ID, Y: cells})
			continue
		}
		failures, d.lastError = failures+1, err
		dropped := q.Failures >= d.Plan.Calls.Retries && !stopping
		if records = append(records, record{Fail: q.ID, Error: err.Error(), Dropped: dropped}); !dropped {
			d.queue = append(d.queue, q)
		}
	}
	if d.Outputs == nil && failures < len(o.batch) {
		records = slices.Insert(records, 0, record{Outputs: outputs})
	}
	if err := d.note(records...); err != nil || stopping {
		return err
	}
	return d.adapt(o, failures)
}

// adapt sizes the next call, and gives up on an oracle that has stopped working.
func (d *dispatcher) adapt(o outcome, failures int) error {
	if failures > 0 && d.OnFailure != nil {
		d.OnFailure(failures, d.lastError)
	}
	if failures < len(o.batch) {
		d.answered, d.streak, d.slowest = d.answered+len(o.batch)-failures, 0, max(d.slowest, o.took)
		if o.took < quickCall {
			// Each failed call wastes its rows, so calls stay well below the usual run between failures.
			d.grown = max(min(2*d.grown, d.answered/(2+8*d.failed)), 1)
		} else {
			d.grown = max(d.grown/2, 1)
		}
		return nil
	}
	d.failed, d.streak, d.grown = d.failed+1, d.streak+1, 1
	if d.streak >= patienceLater || d.answered == 0 && d.streak >= patienceAtFirst {
		return fmt.Errorf("the oracle failed %d times in a row, last with: %s", d.streak, d.lastError.Error())
	}
	return nil
}

func (d *dispatcher) nothingLearnt() error {
	if d.answered == 0 && d.lastError != nil {
		return fmt.Errorf("the oracle failed every time, last with: %s", d.lastError.Error())
	}
	return fmt.Errorf("the oracle has given no value in %s: check that it is defined within the bounds", table.Count(d.Spent, "row"))
}
