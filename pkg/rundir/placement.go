package rundir

import "path/filepath"

const placementFile = "placement.json"

// Placement says where a run is computed. None of it changes the model, so a resumed run may differ.
type Placement struct {
	Threads int `json:"threads,omitempty"`
	// Workers is how many worker processes the coordinator starts.
	Workers    int    `json:"workers,omitempty"`
	Listen     string `json:"listen,omitempty"`
	MinWorkers int    `json:"min_workers,omitempty"`
}

// Clustered reports whether workers do the computing.
func (p Placement) Clustered() bool { return p.Workers > 0 || p.Listen != "" }

// Placement returns what was last saved.
func (r *Run) Placement() (Placement, error) {
	return readJSON[Placement](filepath.Join(r.Path, placementFile))
}

// SavePlacement keeps p for when the run is resumed.
func (r *Run) SavePlacement(p Placement) error {
	if saved, err := r.Placement(); err == nil && saved == p {
		return nil
	}
	return writeJSON(filepath.Join(r.Path, placementFile), p)
}
