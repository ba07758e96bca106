package main

import (
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/rundir"
)

// goOnFrom loads the model of --from, if there is one, and has the data read to suit it.
func (m *methodFlags) goOnFrom(path string, reading *dataset.Options) (err error) {
	if path == "" {
		return nil
	}
	if m.chosen.From, err = rundir.LoadModel(path); err == nil {
		*reading = readingFor(m.chosen.From, *reading)
	}
	return err
}

// readingFor reads data as the model's own was read. An imported model has had none, so the flags
// choose its columns.
func readingFor(m *model.Model, reading dataset.Options) dataset.Options {
	if !m.Imported {
		reading.Schema = m.Schema
		return reading
	}
	reading.Classify = reading.Classify || !m.Heads().AllLinear()
	return reading
}
