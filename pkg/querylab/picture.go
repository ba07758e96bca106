package querylab

import (
	"context"
	"fmt"
	"image/color"
	"math"
	"path/filepath"

	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/invert"
	"example.com/sounder/pkg/query"
)

// Picture draws campaigns on the circle side by side: the truth, the learnt boundary, and what was asked.
func Picture(ctx context.Context, titles []string, outcomes ...*Outcome) (figure.Figure, error) {
	f := figure.Figure{Columns: len(outcomes), Width: 330, Height: 365}
	for i, o := range outcomes {
		chart, err := o.chart(ctx)
		if err != nil {
			return f, err
		}
		chart.Title = fmt.Sprintf("%s: %.2f%% wrong", titles[i], o.Error)
		f.Panels = append(f.Panels, chart)
	}
	return f, nil
}

func (o *Outcome) chart(ctx context.Context) (figure.Chart, error) {
	frame := figure.Series{X: []float64{-2, 2, 2, -2, -2}, Y: []float64{-2, -2, 2, 2, -2}, Colour: color.Gray{Y: 200}}
	truth := figure.Series{Name: "true circle", Style: figure.Dashed, Colour: color.Black}
	for step := range 121 {
		truth.Add(math.Sincos(float64(step) * math.Pi / 60))
	}
	learnt, err := o.boundary(ctx)
	triplets := figure.Series{Name: "triplet", Style: figure.Segments, Colour: color.Gray{Y: 130}}
	var marks []figure.Series
	for i, name := range []string{"random: out", "random: in", "query: out", "query: in"} {
		marks = append(marks, figure.Series{Name: name, Style: []figure.Style{figure.Rings, figure.Points}[i/2], Colour: figure.Palette(i % 2)})
	}
	for _, q := range o.Labelled() {
		kind := int(class(q.Answer[0] == "1"))
		if q.Reason == query.OnBoundary || q.Reason == query.Conjugate {
			kind += 2
		}
		if marks[kind].Add(q.X[0], q.X[1]); q.Reason == query.Conjugate {
			triplets.Add(q.X[0], q.X[1])
		}
	}
	return figure.Chart{XLabel: "x1", YLabel: "x2", Series: append([]figure.Series{frame, truth, learnt, triplets}, marks...)}, err
}

// boundary joins each of many boundary points to its neighbours, which draws any number of pieces.
func (o *Outcome) boundary(ctx context.Context) (figure.Series, error) {
	s := figure.Series{Name: "learnt boundary", Style: figure.Segments, Colour: figure.Palette(2)}
	result, err := invert.Solve(ctx, o.Model, invert.Request{Count: 500, Goal: invert.Goal{Wants: []invert.Want{{Class: invert.AnyClass, Boundary: true}}}})
	if err != nil {
		return s, err
	}
	for i, a := range result.Points {
		for _, b := range result.Points[:i] {
			if a.Met && math.Hypot(a.X[0]-b.X[0], a.X[1]-b.X[1]) < 0.06 {
				s.Add(a.X[0], a.X[1])
				s.Add(b.X[0], b.X[1])
			}
		}
	}
	return s, nil
}

// SaveFigures draws the median run of the paper's three figures and of the default campaign, and returns the files.
func (t Table) SaveFigures(ctx context.Context, dir string) (paths []string, err error) {
	for _, page := range []struct {
		name string
		rows Table
	}{{"1-random", t[:1]}, {"2-plain-energy", Table{t[1], t[3]}}, {"3-jittered-energy", Table{t[2], t[4]}}, {"4-defaults", t[7:]}} {
		var titles []string
		var outcomes []*Outcome
		for _, row := range page.rows {
			spread := row.Classic
			if spread == nil {
				spread = row.Defaults
			}
			titles, outcomes = append(titles, row.Name()+", "+row.Energy()), append(outcomes, spread.Typical)
		}
		paths = append(paths, filepath.Join(dir, page.name+".png"))
		f, err := Picture(ctx, titles, outcomes...)
		if err == nil {
			err = f.Save(paths[len(paths)-1])
		}
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}
