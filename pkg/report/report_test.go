package report

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/train"
)

// discRun learns a point's distance from the origin, and whether it is under 1. An idle input comes first.
// names are those of the two coordinates, the two targets and the two classes.
func discRun(t *testing.T, names []string) *Run {
	t.Helper()
	const rows = 400
	set := &dataset.Set{X: dataset.NewMatrix(rows, 3), Y: dataset.NewMatrix(rows, 2), Columns: &dataset.Schema{
		Inputs:  []dataset.Column{{Name: "idle"}, {Name: names[0]}, {Name: names[1]}},
		Targets: []dataset.Column{{Name: names[2]}, {Name: names[3], Levels: names[4:]}},
	}}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range rows {
		x, y := 3*random.Float64()-1.5, 4*random.Float64()-2
		copy(set.X.Row(i), []float32{random.Float32(), float32(x), float32(y)})
		copy(set.Y.Row(i), []float32{float32(math.Hypot(x, y)), float32(min(int(math.Hypot(x, y)), 1))})
	}
	m, err := train.Train(t.Context(), set, train.Options{Hidden: []int{16}, Rounds: 1000})
	if err != nil {
		t.Fatal(err)
	}
	return &Run{Model: m, Data: []Data{{"test rows", set}}, History: []rundir.Entry{{Fit: "final", Energy: 1}, {Fit: "final", Round: 9, Energy: 0.1}}}
}

func sectionOf(t *testing.T, run *Run, heading string) Section {
	t.Helper()
	page, err := run.Page()
	if err != nil {
		t.Fatal(err)
	}
	i := slices.IndexFunc(page.Sections, func(s Section) bool { return s.Heading == heading })
	if i < 0 {
		t.Fatalf("the page has no %s", heading)
	}
	return page.Sections[i]
}

func TestTheBoundaryIsDrawnWhereItIs(t *testing.T) {
	chart := sectionOf(t, discRun(t, []string{"x", "y", "distance", "side", "in", "out"}), "Boundary").Figure.Panels[0].(figure.Chart)
	line := chart.Series[len(chart.Series)-1]
	if chart.XLabel != "x" || chart.YLabel != "y" || len(line.X) < 100 {
		t.Fatalf("the axes are %s and %s, and the line has %d points", chart.XLabel, chart.YLabel, len(line.X))
	}
	for i, x := range line.X {
		if radius := math.Hypot(x, line.Y[i]); math.Abs(radius-1) > 0.15 {
			t.Fatalf("the line passes %g, %g, at a radius of %g", x, line.Y[i], radius)
		}
	}
}

func TestAnyGridGetsMapsOfItsOwnPatterns(t *testing.T) {
	const rows = 3200
	set := dataset.NewSet(dataset.NewMatrix(rows, 1), dataset.NewMatrix(rows, 6))
	set.Columns.Grid = []int{3, 2}
	for i := range rows {
		x := float32(i) / rows
		set.X.Data[i] = x
		copy(set.Y.Row(i), []float32{x, x + 1, x + 2, x + 3, x + 4, float32(math.NaN())})
	}
	m, err := train.Train(t.Context(), set, train.Options{Hidden: []int{4}, Rounds: 100})
	if err != nil {
		t.Fatal(err)
	}
	maps := sectionOf(t, &Run{Model: m, Data: []Data{{"rows", set}}}, "Maps").Figure
	if _, err := maps.Render(figure.SVG); err != nil || len(maps.Panels) != 9 {
		t.Fatalf("%d panels, error %v", len(maps.Panels), err)
	}
	for row := range slices.Chunk(maps.Panels, 3) {
		target, guess, miss := row[0].(figure.Map), row[1].(figure.Map), row[2].(figure.Map)
		if want := math.Abs(float64(target.Values[3] - guess.Values[3])); target.Rows != 2 || want > 0.5 || float64(miss.Values[3]) != want {
			t.Errorf("the maps are %v, %v and %v", target.Values, guess.Values, miss.Values)
		}
	}
}
