package rundir

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"example.com/sounder/pkg/train"
)

const (
	historyFile = "history.jsonl"
	// historySteps is how many lines a fit's rounds are gathered into, however many it has.
	historySteps = 100
)

// Entry is one line of a run's history. Energies are for each active target, in the network's units.
type Entry struct {
	Fit     string  `json:"fit"`
	Round   int     `json:"round"`
	Seconds float64 `json:"seconds"`
	// Check says that Energy is a candidate's score. Otherwise it is the mean over the rounds since the last line.
	Check bool `json:"check,omitempty"`
	// Held says that the candidate was scored on held-out rows.
	Held   bool    `json:"held,omitempty"`
	Energy float64 `json:"energy"`
}

type recorder struct {
	mu   sync.Mutex
	path string
	file *os.File
	fits map[string]*gathered
	err  error
}

type gathered struct {
	steps, rounds int
	total         float64
}

// Record adds a fit's progress to the history. A failure to write it is returned by Close.
func (r *Run) Record(p train.Progress) {
	h := &r.history
	if math.IsNaN(p.Latest) || math.IsInf(p.Latest, 0) {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	entry := Entry{Fit: p.Job.Name, Round: p.Rounds, Seconds: p.Elapsed.Seconds(), Energy: p.Latest}
	if p.Candidate != nil {
		entry.Check, entry.Held = true, p.Job.Held != nil
		h.write(entry)
		return
	}
	if h.fits == nil {
		h.fits = map[string]*gathered{}
	}
	g := h.fits[entry.Fit]
	if g == nil {
		g = new(gathered)
		h.fits[entry.Fit] = g
	}
	g.rounds, g.total = g.rounds+1, g.total+p.Latest
	if steps := int(p.Done * historySteps); steps > g.steps {
		entry.Energy = g.total / float64(g.rounds)
		*g = gathered{steps: steps}
		h.write(entry)
	}
}

func (h *recorder) write(entry Entry) {
	if h.file == nil && h.err == nil {
		h.file, h.err = os.OpenFile(h.path, os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o644)
		// A crash may have left the last line unfinished.
		if old, err := os.Stat(h.path); h.err == nil && err == nil && old.Size() > 0 && !endsLine(h.file, old.Size()) {
			_, h.err = h.file.WriteString("\n")
		}
	}
	if h.err == nil {
		h.err = json.NewEncoder(h.file).Encode(entry)
	}
}

func endsLine(file *os.File, size int64) bool {
	var last [1]byte
	_, err := file.ReadAt(last[:], size-1)
	return err == nil && last[0] == '\n'
}

func (h *recorder) close() error {
	if h.file == nil {
		return h.err
	}
	return errors.Join(h.err, h.file.Close())
}

// History reads a run's history so far. It leaves out a line cut short by a crash, and the first
// account of any rounds that were repeated after one.
func History(run string) ([]Entry, error) {
	text, err := os.ReadFile(filepath.Join(run, historyFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	type series struct {
		fit   string
		check bool
	}
	var entries []Entry
	later := map[series]int{}
	for _, line := range slices.Backward(bytes.Split(text, []byte("\n"))) {
		var e Entry
		if json.Unmarshal(line, &e) != nil {
			continue
		}
		if next, seen := later[series{e.Fit, e.Check}]; !seen || e.Round < next {
			later[series{e.Fit, e.Check}] = e.Round
			entries = append(entries, e)
		}
	}
	slices.Reverse(entries)
	return entries, nil
}
