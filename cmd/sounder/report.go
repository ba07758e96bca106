package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/report"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/sonar"
)

func init() { commands = append(commands, newReportCommand) }

func newReportCommand() *cobra.Command {
	var (
		page  pageFlags
		extra string
		data  dataFlags
	)
	cmd := &cobra.Command{
		Use:   "report RUN --out FILE.html",
		Short: "Describe a run in one self-contained web page",
		Long: `Describe a run in one self-contained web page: scores beside the baselines', predicted against actual,
training curves and, where the run has them, maps, boundaries, queries and its workers' throughput.
The model is scored on the files that it was trained and tested with. A run in progress shows what it has so far.`,
		Example: `  sounder report run --out run.html
  sounder report run --data later.csv --out later.html --figures pictures --format svg`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := page.validate(cmd); err != nil {
				return err
			}
			run, err := readRun(args[0])
			if err != nil {
				return err
			}
			if extra != "" {
				if run.Model == nil {
					return badinput.Errorf("%s has no model yet to score on --data", args[0])
				}
				file, err := dataset.Open(extra, data.optionsFor(run.Model.Schema))
				if err != nil {
					return err
				}
				defer file.Close()
				printWarnings(cmd, extra, file.Warnings())
				run.Data = []report.Data{{Title: "rows of " + filepath.Base(extra), Source: file}}
			}
			defer addOwnData(cmd, run)()
			content, err := run.Page()
			if err != nil {
				return err
			}
			files, err := page.write(content)
			if err != nil {
				return err
			}
			return printResult(cmd, files)
		},
	}
	page.register(cmd, "")
	cmd.Flags().StringVar(&extra, "data", "", "other `DATA` to score and draw")
	data.registerReading(cmd)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

// readRun reads a run, which may be in progress, or a model file.
func readRun(path string) (run *report.Run, err error) {
	run = &report.Run{Name: filepath.Base(absolute(path)), Grid: func(patterns *dataset.Set) (figure.Grid, bool) {
		return sonar.Grid(), sonar.Recognise(patterns)
	}}
	if info, statErr := os.Stat(path); statErr != nil || !info.IsDir() {
		run.Model, err = model.Load(path)
		return run, err
	}
	if run.Settings, err = rundir.ReadSettings(path); err != nil {
		return nil, err
	}
	status, err := rundir.ReadStatus(path)
	if err != nil {
		return nil, err
	}
	run.Cluster = status.Cluster
	if query.IsCampaign(path) {
		if run.Campaign, err = query.Read(path); err != nil {
			return nil, err
		}
		if run.Model = query.Latest(path); run.Model != nil && !rundir.Finished(path) {
			run.Notes = append(run.Notes, "The campaign is not over, and this is its latest model.")
		}
	}
	if run.History, err = rundir.History(path); err == nil && rundir.Finished(path) {
		run.Model, err = rundir.LoadModel(path)
	}
	return run, err
}

const trainingRows = "training rows"

// addOwnData opens the files that a run was made from, and returns how to close them. One that is lost costs only its scores.
func addOwnData(cmd *cobra.Command, run *report.Run) (closeAll func()) {
	var files []*dataset.File
	for _, own := range []struct{ title, path string }{{"test rows", run.Settings.Test}, {trainingRows, run.Settings.Data}} {
		if run.Model == nil || own.path == "" {
			continue
		}
		file, err := reopen(run, own.path)
		if err != nil {
			run.Notes = append(run.Notes, fmt.Sprintf("The %s have gone or changed, and are left out.", own.title))
			printWarnings(cmd, own.path, []string{fmt.Sprintf("the run's %s are left out: %v", own.title, err)})
			continue
		}
		files, run.Data = append(files, file), append(run.Data, report.Data{Title: own.title, Source: file})
	}
	if run.Campaign != nil && run.Model != nil {
		// Answers that came after the model may hold a class that it does not know.
		if answers := run.Campaign.Data(); reflect.DeepEqual(answers.Columns.Targets, run.Model.Schema.Targets) {
			run.Data = append(run.Data, report.Data{Title: trainingRows, Source: answers})
		}
	}
	if run.Model != nil && len(run.Data) == 0 {
		run.Notes = append(run.Notes, "To score it, name some rows with --data.")
	} else if len(run.Data) == 1 && run.Data[0].Title == trainingRows {
		run.Notes = append(run.Notes, "Scores on training rows flatter a model: name other rows with --data.")
	}
	return func() {
		for _, file := range files {
			file.Close()
		}
	}
}

func reopen(run *report.Run, path string) (*dataset.File, error) {
	// A pipe has nothing left to give, and would wait for ever.
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("there is no such file now")
	}
	settings := run.Settings
	if path != settings.Data || settings.Digest == "" {
		return dataset.Open(path, (&dataFlags{settings.Reading}).optionsFor(run.Model.Schema))
	}
	file, err := dataset.Open(path, settings.Reading)
	if err != nil {
		return nil, err
	}
	if digest, err := rundir.Digest(file); digest != settings.Digest {
		return nil, errors.Join(cmp.Or(err, errors.New("the file has changed since training")), file.Close())
	}
	return file, nil
}
