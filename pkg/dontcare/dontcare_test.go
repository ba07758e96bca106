package dontcare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/figure"
)

func TestPaddingAndFloorCells(t *testing.T) {
	nan := float32(math.NaN())
	set := dataset.NewSet(dataset.NewMatrix(1, 1), dataset.Matrix{Rows: 1, Cols: 9, Data: []float32{1, nan, nan, 2, 3, 4, 5, 6, nan}})
	for want, source := range map[string]dataset.Source{"[1 9 9 2 3 4 5 6 9]": Fill(set, highest(set.Y)+3), "[1 1 1 2 3 4 5 6 6]": Smear(set, 3)} {
		if padded, err := dataset.Load(source); err != nil || fmt.Sprint(padded.Y.Data) != want {
			t.Errorf("got %v, %v, want %s", padded, err, want)
		}
	}
	if got := fmt.Sprint(floorCells(set.Y, 3).Data); got != "[1 NaN NaN NaN NaN NaN NaN 6 NaN]" {
		t.Errorf("the cells next to the floor are %s", got)
	}
}

func TestTheGateGroupsByShapeAndDropsIdleExperts(t *testing.T) {
	shapes := [][]float64{{1, 8}, {9, 1}, {2, 9}, {8, 1}, {1, 9}, {9, 2}, {1, 7}, {9, 3}}
	if got := newGate(shapes, 2).route(shapes); fmt.Sprint(got) != "[[1 3 5 7] [0 2 4 6]]" {
		t.Errorf("the groups are %v", got)
	}
	if g := newGate(slices.Repeat(shapes[:1], 8), 4); len(g) != 1 {
		t.Errorf("patterns all alike have %d experts", len(g))
	}
}

func TestVerdictsFollowTheNumbers(t *testing.T) {
	judge := func(amses ...float64) Findings {
		var outcomes []Outcome
		for i, treatment := range treatments(0, 1) {
			outcomes = append(outcomes, Outcome{Name: treatment.name, Seeds: []Errors{{AMSE: amses[i] - 1}, {AMSE: amses[i] + 1}}})
		}
		return Judge(outcomes)
	}
	f := judge(30, 20, 15, 11, 10, 9, 9.9)
	if text := strings.Join(f.Verdicts, " "); !f.FillWorst || !f.SmearNext || !strings.Contains(text, "holds for SSM: it changes AMSE by -10.0%") ||
		!strings.Contains(text, "does not hold for SSM capped") {
		t.Errorf("%+v", f)
	}
	for smear, want := range map[float64]string{12: "within the spread", 8: "does not hold"} {
		if f := judge(30, smear, 15, 11, 10, 9, 9); f.SmearNext || !strings.Contains(f.Verdicts[1], want) {
			t.Errorf("smear at %g against 11: %s", smear, f.Verdicts[1])
		}
	}
}

// slopes are maps of 6 by 6 cells over a sloping floor, with values that rise steadily with depth.
func slopes(seed uint64, rows int) *dataset.Set {
	random := rand.New(rand.NewPCG(seed, 0))
	set := dataset.NewSet(dataset.NewMatrix(rows, 3), dataset.NewMatrix(rows, 36))
	for row := range rows {
		near, far, gain := 1+5*random.Float32(), 1+5*random.Float32(), random.Float32()
		copy(set.X.Row(row), []float32{near, far, gain})
		for cell := range 36 {
			across, depth := float32(cell/6)/5, float32(cell%6)
			if set.Y.Row(row)[cell] = gain*(1+depth) + across; depth > near+(far-near)*across {
				set.Y.Row(row)[cell] = float32(math.NaN())
			}
		}
	}
	return set
}

func TestPaddingHurtsNextToTheFloorOnAnyNumberOfCores(t *testing.T) {
	e := Experiment{Train: slopes(1, 300), Test: slopes(2, 100), Grid: figure.Cells(6, 6), Hidden: []int{8}, Rounds: 100, Seeds: 2}
	outcomes, err := e.Run(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	fill := outcomes[0].Seeds[0]
	for _, o := range outcomes[2:] {
		if got := o.Seeds[0]; got.FloorRMS > fill.FloorRMS/2 || got == o.Seeds[1] || got.RMS != o.TestCurve[curvePoints-1] {
			t.Errorf("%s has %+v and the curve %v, and fill %+v", o.Name, o.Seeds, o.TestCurve, fill)
		}
	}
	for _, o := range outcomes {
		if o.Validation[slices.Index(e.steps(), o.Step)] != slices.Min(o.Validation) {
			t.Errorf("%s took the step %g after errors of %v", o.Name, o.Step, o.Validation)
		}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	again, err := e.Run(t.Context())
	if err != nil || !reflect.DeepEqual(Table(again), Table(outcomes)) {
		t.Errorf("one core gives other results, or %v", err)
	}
}
