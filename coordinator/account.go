package coordinator

import (
	"fmt"
	"slices"

	"example.com/sounder/coordinator/sched"
	"example.com/sounder/pkg/rundir"
)

// maxGone bounds the records kept of workers that have left.
const maxGone = 1024

// Status returns the account of the work so far. Its Address is left to the caller.
func (c *Coordinator) Status() *rundir.Cluster {
	c.mu.Lock()
	defer c.mu.Unlock()
	lanes := c.sched.Lanes()
	for id, l := range c.links {
		l.record.Lanes = lanes[id]
	}
	status := &rundir.Cluster{Waiting: c.waiting(), Totals: c.totals, Workers: make([]rundir.Worker, len(c.records))}
	for i, record := range c.records {
		if record.BusySeconds > 0 {
			record.RowsPerSecond = float64(record.Rows) / record.BusySeconds
		}
		status.Workers[i] = *record
	}
	return status
}

// recordFor returns the record of a worker that has come back, or else a new one under an unused name.
func (c *Coordinator) recordFor(name string) *rundir.Worker {
	gone := func(r *rundir.Worker) bool { return r.State == string(sched.Gone) }
	unique := name
	for twin := 2; ; twin++ {
		i := slices.IndexFunc(c.records, func(r *rundir.Worker) bool { return r.Name == unique })
		if i < 0 {
			break
		} else if gone(c.records[i]) {
			return c.records[i]
		}
		unique = fmt.Sprintf("%s#%d", name, twin)
	}
	if oldest := slices.IndexFunc(c.records, gone); len(c.records)-len(c.links) >= maxGone {
		c.records = slices.Delete(c.records, oldest, oldest+1)
	}
	record := &rundir.Worker{Name: unique}
	c.records = append(c.records, record)
	return record
}
