package report

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/score"
	"example.com/sounder/pkg/table"
)

// mostListed is how many targets, or classes, get a row each.
const mostListed = 30

func counted(columns []dataset.Column, noun string) string { return table.Count(len(columns), noun) }

func number(value *float64) string {
	if value == nil {
		return "–"
	}
	return strconv.FormatFloat(*value, 'g', 4, 64)
}

func split(targets []score.Target) (numbers, classes []score.Target) {
	for _, t := range targets {
		if t.Classes == nil {
			numbers = append(numbers, t)
		} else {
			classes = append(classes, t)
		}
	}
	return numbers, classes
}

// besideBaselines gives one measure of the network, the linear model and the mean.
func besideBaselines(own score.Score, b score.Baselines, measure func(*score.Score) *float64) []string {
	var cells []string
	for _, s := range []*score.Score{&own, b.Linear, b.Mean} {
		cells = append(cells, number(measure(cmp.Or(s, &score.Score{}))))
	}
	return cells
}

func rmsOf(s *score.Score) *float64      { return s.RMS }
func accuracyOf(s *score.Score) *float64 { return s.Accuracy }

func headline(title string, s *score.Scores) string {
	if s.Rows == 0 {
		return ""
	}
	name, cells := "RMS error", besideBaselines(score.Score{RMS: &s.RMS}, s.Baselines, rmsOf)
	if s.Accuracy != nil {
		name, cells = "accuracy", besideBaselines(score.Score{Accuracy: s.Accuracy}, s.Baselines, accuracyOf)
	}
	text := fmt.Sprintf(" On %d %s its %s is %s", s.Rows, title, name, cells[0])
	if s.Linear != nil {
		text += ", against " + cells[1] + " for a linear model"
	}
	return text + "."
}

func scoreTables(title string, s *score.Scores) []Table {
	numbers, classes := split(s.Targets)
	var tables []Table
	if len(numbers) > 0 {
		t := Table{Header: []string{"RMS error on " + title, "rows", "network", "linear", "mean", "R²"}}
		if len(numbers) > 1 {
			all := score.Target{Name: "all " + table.Count(len(numbers), "target"), Rows: s.Rows, Score: score.Score{RMS: &s.RMS}, Baselines: s.Baselines}
			if len(numbers) > mostListed {
				numbers = nil
			}
			numbers = append(numbers, all)
		}
		for _, target := range numbers {
			t.Add(slices.Concat([]string{target.Name, strconv.Itoa(target.Rows)}, besideBaselines(target.Score, target.Baselines, rmsOf), []string{number(target.R2)})...)
		}
		tables = append(tables, t)
	}
	if len(classes) > 0 {
		t := Table{Header: []string{"Accuracy on " + title, "rows", "network", "linear", "commonest class"}}
		for _, target := range classes {
			t.Add(append([]string{target.Name, strconv.Itoa(target.Rows)}, besideBaselines(target.Score, target.Baselines, accuracyOf)...)...)
		}
		tables = append(tables, t)
	}
	return tables
}

func confusion(target score.Target) Table {
	t := Table{Header: []string{"actual " + target.Name}}
	for i, class := range target.Classes {
		t.Header = append(t.Header, "as "+class)
		t.Add(class)
		for _, count := range target.Confusion[i] {
			t.Rows[i] = append(t.Rows[i], strconv.Itoa(count))
		}
	}
	return t
}
