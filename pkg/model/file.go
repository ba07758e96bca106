package model

import (
	"encoding/json"
	"os"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
)

const (
	format = "sounder-model"
	// Version is the version of the model file that Save writes.
	Version = 1
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// Save writes the model file, whole or not at all.
func (m *Model) Save(path string) error {
	data, err := json.Marshal(struct {
		header
		*Model
	}{header{format, Version}, m})
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, 0o644, append(data, '\n'))
}

// Load reads a model file.
func Load(path string) (*Model, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, badinput.Mark(err)
	}
	m, err := parse(data)
	if err != nil {
		return nil, badinput.Errorf("%s is not a model that can be used: %w", path, err)
	}
	return m, nil
}

func parse(data []byte) (*Model, error) {
	var file struct {
		header
		Model
	}
	// The header comes first in the file, so it is there even if a later field fails.
	err := json.Unmarshal(data, &file)
	switch {
	case file.Format == format && file.Version != Version:
		return nil, badinput.Errorf("it has format version %d, and this Sounder reads version %d", file.Version, Version)
	case err != nil:
		return nil, err
	case file.Format != format:
		return nil, badinput.Errorf("it was not written by Sounder")
	}
	return &file.Model, file.Validate()
}
