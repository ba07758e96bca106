package rundir

import (
	"path/filepath"
	"time"
)

const statusFile = "status.json"

// State says whether a run is going on.
type State string

// The states.
const (
	Running State = "running"
	Stopped State = "stopped"
	Done    State = "finished"
)

// StateOf returns a run's state. A run that has its model is running until its last status is saved.
func StateOf(run string) State {
	switch {
	case Active(run):
		return Running
	case Finished(run):
		return Done
	}
	return Stopped
}

// Status is where a run stands. It is saved every second, and stays as the record of who did the work.
type Status struct {
	Updated time.Time `json:"updated"`
	// Fit is the one that reported last, and the next six fields are its own.
	Fit   string `json:"fit"`
	Round int    `json:"round"`
	// Energy is the latest round's and BestEnergy the best candidate's, for each active target and in the network's units.
	BestEnergy  float64 `json:"best_energy"`
	Energy      float64 `json:"energy"`
	Done        float64 `json:"done"`
	Seconds     float64 `json:"seconds"`
	SecondsLeft float64 `json:"seconds_left"`
	// Cluster is nil if the run has only used threads.
	Cluster *Cluster `json:"cluster,omitempty"`
}

// Cluster is a coordinator's account of its workers.
type Cluster struct {
	Address string `json:"address"`
	// Waiting says that there are too few workers to go on.
	Waiting bool     `json:"waiting"`
	Totals  Totals   `json:"totals"`
	Workers []Worker `json:"workers"`
}

// Depart marks every worker as gone, which they are once their coordinator is.
func (c *Cluster) Depart() {
	c.Waiting = false
	for i := range c.Workers {
		w := &c.Workers[i]
		w.State, w.Lanes, w.CachedBytes = "gone", 0, 0
	}
}

// Totals add up over a coordinator's tasks.
type Totals struct {
	Tasks int64 `json:"tasks"`
	// Of the workers that share a task, ComputeSeconds takes the mean time and SlowestSeconds the longest.
	ComputeSeconds float64 `json:"compute_seconds"`
	SlowestSeconds float64 `json:"slowest_seconds"`
	// OpenSeconds is the time that fits have run for, and BlockedSeconds the part spent waiting for sums.
	OpenSeconds    float64 `json:"open_seconds"`
	BlockedSeconds float64 `json:"blocked_seconds"`
	// The payloads of tasks, of results and of training data.
	TaskBytes   int64 `json:"task_bytes"`
	ResultBytes int64 `json:"result_bytes"`
	DataBytes   int64 `json:"data_bytes"`
}

// Since returns what has been added since an earlier reading.
func (t Totals) Since(e Totals) Totals {
	return Totals{t.Tasks - e.Tasks, t.ComputeSeconds - e.ComputeSeconds, t.SlowestSeconds - e.SlowestSeconds,
		t.OpenSeconds - e.OpenSeconds, t.BlockedSeconds - e.BlockedSeconds,
		t.TaskBytes - e.TaskBytes, t.ResultBytes - e.ResultBytes, t.DataBytes - e.DataBytes}
}

// Worker is one worker's part in a run.
type Worker struct {
	Name    string `json:"name"`
	Threads int    `json:"threads"`
	// State is working, behind, silent or gone.
	State string `json:"state"`
	Lanes int    `json:"lanes"`
	// Rows counts a row once for each task that drew it. RowsPerSecond is Rows over BusySeconds.
	Rows          int64   `json:"rows"`
	BusySeconds   float64 `json:"busy_seconds"`
	RowsPerSecond float64 `json:"rows_per_second"`
	Calls         int64   `json:"calls"`
	CachedBytes   int64   `json:"cached_bytes"`
}

// SaveStatus replaces the run's status.
func (r *Run) SaveStatus(s Status) error { return writeJSON(filepath.Join(r.Path, statusFile), s) }

// ReadStatus returns a run's last status, which is zero if it has saved none.
func ReadStatus(run string) (Status, error) { return readJSON[Status](filepath.Join(run, statusFile)) }
