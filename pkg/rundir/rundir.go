// Package rundir is the directory of a run: its settings, history, checkpoints and model.
package rundir

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/train"
)

// Version is the version of the directory's format.
const Version = 1

const (
	settingsFile = "run.json"
	modelFile    = "model.json"
)

// Settings are all that is needed to repeat a run.
type Settings struct {
	Version int    `json:"version"`
	Data    string `json:"data,omitempty"`
	Test    string `json:"test,omitempty"`
	// Digest is that of Data when the run began.
	Digest  string          `json:"digest,omitempty"`
	Reading dataset.Options `json:"reading"`
	// Objective says that the weights are tuned through a program.
	Objective bool          `json:"objective,omitempty"`
	Options   train.Options `json:"options"`
}

// Run is a run directory that this process alone is writing to.
type Run struct {
	Path     string
	Settings Settings
	lock     *flock.Flock
	history  recorder
}

// CheckFree refuses a path that holds anything, since a run is never overwritten.
func CheckFree(path string) error {
	entries, err := os.ReadDir(path)
	// This much is left by a process that was killed as it began.
	entries = slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Name() == lockFile || atomicfile.Unfinished(e.Name()) })
	switch {
	case errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0:
		return nil
	case err != nil:
		return badinput.Errorf("--out %s cannot be a new directory: %w", path, err)
	}
	return badinput.Errorf("--out %s already exists, and a run is never overwritten: choose another name, or go on with 'sounder resume %s'", path, path)
}

// Create starts a run.
func Create(path string, settings Settings) (*Run, error) {
	if err := CheckFree(path); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(path, 0o755); err != nil {
		return nil, badinput.Mark(err)
	}
	settings.Version = Version
	r, err := acquire(path, settings)
	if err != nil {
		return nil, err
	}
	// Another process may have made a whole run here since the first look.
	if err = CheckFree(path); err == nil {
		err = writeJSON(filepath.Join(path, settingsFile), settings)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

// Open takes over an existing run.
func Open(path string) (*Run, error) {
	settings, err := ReadSettings(path)
	if err != nil {
		return nil, err
	}
	r, err := acquire(path, settings)
	if err == nil && !Finished(path) {
		sweep(path)
		sweep(filepath.Join(path, checkpointDir))
	}
	return r, err
}

// sweep removes the files that a killed process was in the middle of writing.
func sweep(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, e := range entries {
		if atomicfile.Unfinished(e.Name()) {
			os.Remove(filepath.Join(dir, e.Name()))
		}
	}
}

// Matches reports whether the run was made with these settings.
func (r *Run) Matches(settings Settings) bool {
	settings.Version = Version
	given, err := json.Marshal(settings)
	saved, _ := json.Marshal(r.Settings)
	return err == nil && bytes.Equal(given, saved)
}

// ReadSettings reads a run's settings, whether or not it is in progress.
func ReadSettings(path string) (Settings, error) {
	var settings Settings
	text, err := os.ReadFile(filepath.Join(path, settingsFile))
	if err == nil {
		err = json.Unmarshal(text, &settings)
	}
	switch {
	case err != nil:
		return settings, badinput.Errorf("%s is not a run: %w", path, err)
	case settings.Version != Version:
		return settings, badinput.Errorf("%s has format version %d, and this Sounder reads version %d", path, settings.Version, Version)
	}
	return settings, nil
}

func acquire(path string, settings Settings) (*Run, error) {
	lock, err := takeLock(path)
	if err != nil {
		return nil, err
	}
	return &Run{Path: path, Settings: settings, lock: lock, history: recorder{path: filepath.Join(path, historyFile)}}, nil
}

// Close lets another process have the run.
func (r *Run) Close() error { return errors.Join(r.history.close(), r.lock.Unlock()) }

// Finish saves the model, after which the checkpoints have no use.
func (r *Run) Finish(m *model.Model) error {
	if err := m.Save(ModelPath(r.Path)); err != nil {
		return err
	}
	return os.RemoveAll(filepath.Join(r.Path, checkpointDir))
}

// ModelPath is where a finished run has its model.
func ModelPath(run string) string { return filepath.Join(run, modelFile) }

// Finished reports whether a run has its model.
func Finished(run string) bool {
	_, err := os.Stat(ModelPath(run))
	return err == nil
}

// LoadModel reads the model of a run, or a model file.
func LoadModel(path string) (*model.Model, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return model.Load(path)
	}
	if Finished(path) {
		return model.Load(ModelPath(path))
	}
	if _, err := ReadSettings(path); err != nil {
		return nil, err
	}
	return nil, badinput.Errorf("%s has no model yet: wait for its training to end, or finish it with 'sounder resume %s'", path, path)
}
