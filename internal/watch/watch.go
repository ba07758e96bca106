// Package watch lets others see a run in progress: through its status file, Prometheus metrics and gRPC health.
package watch

import (
	"math"
	"sync"
	"time"

	"go.uber.org/zap"

	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/train"
)

const saveEvery = time.Second

// Watcher keeps a run's status up to date.
type Watcher struct {
	run *rundir.Run
	log *zap.Logger
	// cluster is nil if threads do the work.
	cluster func() *rundir.Cluster
	stop    chan struct{}
	running sync.WaitGroup
	warn    sync.Once

	mu     sync.Mutex
	status rundir.Status
}

// Start saves the status every second until Close. cluster may be nil.
func Start(run *rundir.Run, cluster func() *rundir.Cluster, log *zap.Logger) *Watcher {
	w := &Watcher{run: run, log: log, cluster: cluster, stop: make(chan struct{})}
	// Whatever cannot be read is replaced.
	w.status, _ = rundir.ReadStatus(run.Path)
	if earlier := w.status.Cluster; earlier != nil {
		earlier.Depart()
	}
	w.running.Go(func() {
		ticker := time.NewTicker(saveEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				w.save(w.Status())
			case <-w.stop:
				return
			}
		}
	})
	return w
}

// Record takes a fit's progress.
func (w *Watcher) Record(p train.Progress) {
	w.mu.Lock()
	defer w.mu.Unlock()
	s := &w.status
	s.Fit, s.Round, s.Done, s.Seconds, s.SecondsLeft = p.Job.Name, p.Rounds, p.Done, p.Elapsed.Seconds(), 0
	if p.Done > 0 {
		s.SecondsLeft = s.Seconds * (1 - p.Done) / p.Done
	}
	if math.Abs(p.Latest) <= math.MaxFloat64 {
		s.Energy, s.BestEnergy = p.Latest, p.Energy
	}
}

// Status returns where the run stands now.
func (w *Watcher) Status() rundir.Status {
	w.mu.Lock()
	status := w.status
	w.mu.Unlock()
	if status.Updated = time.Now(); w.cluster != nil {
		status.Cluster = w.cluster()
	}
	return status
}

// save only warns of a failure, since training does not need the status.
func (w *Watcher) save(status rundir.Status) {
	if err := w.run.SaveStatus(status); err != nil {
		w.warn.Do(func() { w.log.Warn("cannot save the status", zap.Error(err)) })
	}
}

// Close saves the status for the last time.
func (w *Watcher) Close() {
	close(w.stop)
	w.running.Wait()
	last := w.Status()
	if last.Cluster != nil {
		last.Cluster.Depart()
	}
	w.save(last)
}
