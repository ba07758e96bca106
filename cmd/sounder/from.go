package main

import (
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/rundir"
)

// goOnFrom loads the model of --from, if there is one, and has the data read as that model's was.
// A model without names of its own leaves the choice of columns to the flags, where they make one.
func (m *methodFlags) goOnFrom(path string, reading *dataset.Options) (err error) {
	if path == "" {
		return nil
	}
	if m.chosen.From, err = rundir.LoadModel(path); err != nil {
		return err
	}
	schema := m.chosen.From.Schema
	if !schema.Nameless || reading.Target+reading.Inputs+reading.Ignore == "" {
		reading.Schema = schema
	}
	return nil
}
