package report

import (
	"fmt"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/score"
)

// Run is what is known of a run. A page leaves out the sections that it has nothing for.
type Run struct {
	Name     string
	Settings rundir.Settings
	History  []rundir.Entry
	// Cluster is nil unless the run had workers.
	Cluster *rundir.Cluster
	// Campaign is nil unless the run asked an oracle.
	Campaign *query.Ledger
	// Model is nil until the run has one.
	Model *model.Model
	// Data is scored in order. The figures show the first.
	Data []Data
	// Notes follow the page's opening sentence.
	Notes []string
	// Grid, if set, may recognise patterns whose maps have axes of their own.
	Grid func(patterns *dataset.Set) (figure.Grid, bool)
}

// Data is a set of patterns under a title such as "test rows".
type Data struct {
	Title string
	dataset.Source
}

// sample is some of the patterns, with the model's predictions.
type sample struct {
	*dataset.Set
	title     string
	predicted dataset.Matrix
}

// Page scores the model and draws the run.
func (r *Run) Page() (*Page, error) {
	page := &Page{Title: "Sounder: " + r.Name, Lead: "This run has no model yet: it is in progress, or was stopped."}
	if r.Model != nil {
		page.Lead = fmt.Sprintf("The model maps %s to %s.", counted(r.Model.Schema.Inputs, "input"), counted(r.Model.Schema.Targets, "target"))
	}
	if r.Model == nil || len(r.Data) == 0 {
		page.add(queries(r.Campaign, nil))
	} else if err := r.addResults(page); err != nil {
		return nil, err
	}
	for _, note := range r.Notes {
		page.Lead += " " + note
	}
	page.add(curves(r.History), workers(r.Cluster), r.settings())
	return page, nil
}

func (r *Run) addResults(page *Page) error {
	scores := Section{Heading: "Scores", Text: "In the targets' own units, over the active targets. The baselines were fitted to the training rows."}
	var first *score.Scores
	for _, data := range r.Data {
		s, err := score.Of(r.Model, data)
		if err != nil {
			return fmt.Errorf("%s: %w", data.Title, err)
		}
		if scores.Tables = append(scores.Tables, scoreTables(data.Title, s)...); first == nil {
			first = s
		}
	}
	s, err := newSample(r.Model, r.Data[0])
	if err != nil {
		return err
	}
	page.Lead += headline(r.Data[0].Title, first)
	var p *plane
	if _, _, classifies := firstClass(s.Columns.Targets); classifies || r.Campaign != nil {
		p = newPlane(r.Model, s)
	}
	page.add(scores, r.maps(s), scatter(s, first), boundary(p, s), queries(r.Campaign, p))
	return nil
}

// add appends the sections that have something to show.
func (p *Page) add(sections ...Section) {
	for _, s := range sections {
		if len(s.Tables)+len(s.Figure.Panels) > 0 {
			p.Sections = append(p.Sections, s)
		}
	}
}

// newSample takes evenly spaced rows, few enough to draw.
func newSample(m *model.Model, data Data) (*sample, error) {
	const mostRows, mostCells = 1500, 1 << 22
	rows := max(min(mostRows, mostCells/(len(m.Lowest)+len(m.Seen))), 1)
	set := &dataset.Set{Columns: m.Schema, X: dataset.Matrix{Cols: len(m.Lowest)}, Y: dataset.Matrix{Cols: len(m.Seen)}}
	seen := 0
	err := m.Active.Apply(data).Scan(func(x, y dataset.Matrix) error {
		for i := range x.Rows {
			if seen*rows >= set.X.Rows*data.Len() {
				set.X.Data, set.Y.Data = append(set.X.Data, x.Row(i)...), append(set.Y.Data, y.Row(i)...)
				set.X.Rows, set.Y.Rows = set.X.Rows+1, set.Y.Rows+1
			}
			seen++
		}
		return nil
	})
	title := "the " + data.Title
	if set.Len() < data.Len() {
		title = fmt.Sprintf("%d of the %d %s", set.Len(), data.Len(), data.Title)
	}
	return &sample{set, title, m.Predict(set.X)}, err
}
