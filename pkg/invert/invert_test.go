package invert

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/sounder/pkg/active"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/tie"
)

// diamond is known exactly on [-2, 2]^3: size = |a| + |b|, slant = a + c, "in" where size is below 1,
// and the biggest of a, b and c.
func diamond() *model.Model {
	net := mlp.New(mlp.Shape{Inputs: 3, Hidden: []int{6}, Activation: mlp.ReLU,
		Heads: mlp.Heads{{Link: mlp.Linear, Size: 2}, {Link: mlp.Logistic, Size: 1}, {Link: mlp.Softmax, Size: 3}}})
	for i := range 3 {
		copy(net.Layer(net.Weights, 0).Row(i)[2*i:], []float32{1, -1})
	}
	for i, row := range [][]float32{{1, 1, -20, 9}, {1, -1, -20, -9}, {1, 0, -20, 0, 9}, {1, 0, -20, 0, -9}, {0, 1, 0, 0, 0, 9}, {0, -1, 0, 0, 0, -9}, {0, 0, 20}} {
		copy(net.Layer(net.Weights, 1).Row(i), row)
	}
	return wrap(net, &dataset.Schema{Inputs: []dataset.Column{{Name: "a"}, {Name: "b"}, {Name: "c"}}, Targets: []dataset.Column{
		{Name: "size"}, {Name: "slant"}, {Name: "where", Levels: []string{"out", "in"}}, {Name: "biggest", Levels: []string{"a", "b", "c"}}}})
}

func wrap(net *mlp.Net, schema *dataset.Schema) *model.Model {
	all := func(n int, v float32) []float32 { return slices.Repeat([]float32{v}, n) }
	in, out := net.Inputs, net.Outputs()
	return &model.Model{Schema: schema, Nets: []*mlp.Net{net}, Seen: slices.Repeat([]int{1}, out), Lowest: all(in, -2), Highest: all(in, 2),
		Inputs: model.Scaling{Centre: all(in, 0), Spread: all(in, 1)}, Outputs: model.Scaling{Centre: all(out, 0), Spread: all(out, 1)}}
}

func randomModel(inputs, outputs int, seed noise.Key) *model.Model {
	net := mlp.Random(mlp.Shape{Inputs: inputs, Hidden: []int{16}, Activation: mlp.SiLU, Heads: mlp.Heads{{Link: mlp.Linear, Size: outputs}}}, seed)
	for i := range 16 {
		seed.At(i).Fill(net.Layer(net.Weights, 1).Row(i))
	}
	return wrap(net, dataset.NewSet(dataset.NewMatrix(0, inputs), dataset.NewMatrix(0, outputs)).Columns)
}

// ask reads a request such as "want size=1; bound c=0; tie a=b; boundary".
func ask(t testing.TB, m *model.Model, text string, count int) Request {
	r := Request{Count: count}
	for part := range strings.SplitSeq(text, "; ") {
		var err error
		switch word, rest, _ := strings.Cut(part, " "); word {
		case "want":
			var wants []Want
			wants, err = ParseWants(rest, m.Schema.Targets)
			r.Wants = append(r.Wants, wants...)
		case "boundary":
			r.Wants, err = OnBoundary(r.Wants, m.Schema.Targets)
		case "bound":
			var bounds []Bound
			bounds, err = ParseBounds(rest, m.Schema.Inputs)
			r.Bounds = append(r.Bounds, bounds...)
		case "tie":
			r.Ties = append(r.Ties, tie.Tie{})
			r.Ties[len(r.Ties)-1], err = tie.Parse(rest, m.Schema.Inputs)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return r
}

func solve(t testing.TB, m *model.Model, r Request) *Result {
	result, err := Solve(t.Context(), m, r)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func size(a, b float64) float64 { return math.Abs(a) + math.Abs(b) }

func near(a, b float64) bool { return math.Abs(a-b) < 1e-3 }

func TestPointsMeetTheGoal(t *testing.T) {
	for text, holds := range map[string]func(a, b, c float64) bool{
		"want size=1.5":                       func(a, b, _ float64) bool { return near(size(a, b), 1.5) },
		"want size=0.004":                     func(a, b, _ float64) bool { return near(size(a, b), 0.004) },
		"want size=1; want slant=-2":          func(a, b, c float64) bool { return near(size(a, b), 1) && near(a+c, -2) },
		"want size=3.5:; want slant=:-3":      func(a, b, c float64) bool { return size(a, b) > 3.499 && a+c < -2.999 },
		"boundary; bound c=0.123456789012":    func(a, b, c float64) bool { return near(size(a, b), 1) && c == 0.123456789012 },
		"want where=in":                       func(a, b, _ float64) bool { return size(a, b) < 1 },
		"want where:out=0.9":                  func(a, b, _ float64) bool { return near(size(a, b), 1+math.Log(9)/20) },
		"want biggest=c; boundary":            func(a, b, c float64) bool { return near(c, max(a, b)) },
		"want size=5; bound a=2.5:4":          func(a, b, _ float64) bool { return near(size(a, b), 5) && a >= 2.5 && a <= 4 },
		"want size=1; tie c = -(a + b)":       func(a, b, c float64) bool { return near(size(a, b), 1) && math.Abs(a+b+c) < 1e-12 },
		"want size=3.9; tie a + b + c = 5.85": func(a, b, c float64) bool { return near(size(a, b), 3.9) && math.Abs(a+b+c-5.85) < 1e-9 },
		"want biggest:b=0.2": func(a, b, c float64) bool {
			return near(math.Exp(9*b)/(math.Exp(9*a)+math.Exp(9*b)+math.Exp(9*c)), 0.2)
		},
	} {
		result := solve(t, diamond(), ask(t, diamond(), text, 40))
		if result.Met() != 40 {
			t.Errorf("%s: %d points meet it", text, result.Met())
		}
		for _, p := range result.Points {
			if !holds(p.X[0], p.X[1], p.X[2]) || max(math.Abs(p.X[1]), math.Abs(p.X[2])) > 2 || p.Miss > 2e-4 {
				t.Errorf("%s: got %+v", text, p)
				break
			}
		}
	}
}

func TestAnyBoundaryAmongThreeClassesFindsEachPair(t *testing.T) {
	result := solve(t, diamond(), Request{Goal: Goal{Wants: []Want{{Target: 3, Class: AnyClass, Boundary: true}}}, Count: 60})
	var smallest [3]int
	for _, p := range result.Points {
		if sorted := slices.Sorted(slices.Values(p.X)); !near(sorted[1], sorted[2]) {
			t.Fatalf("%v is on no boundary", p.X)
		}
		smallest[slices.Index(p.X, slices.Min(p.X))]++
	}
	if slices.Min(smallest[:]) < 10 {
		t.Errorf("the three boundaries have %v points", smallest)
	}
}

func TestPointsAreSpreadAlongTheBoundary(t *testing.T) {
	// The larger count is chosen by cells, and not one at a time.
	for _, count := range []int{50, 20000} {
		var places []float64
		for _, p := range solve(t, diamond(), ask(t, diamond(), "boundary; bound c=0", count)).Points {
			places = append(places, math.Copysign(1+p.X[0], p.X[1])/4)
		}
		slices.Sort(places)
		var widest float64
		for i := 1; i < len(places); i++ {
			widest = max(widest, (places[i]-places[i-1])*float64(count))
		}
		// Evenly random points would leave a gap of log(count) even steps, and those found more.
		if len(places) != count || widest > 0.8*math.Log(float64(count)) {
			t.Errorf("%d of %d points leave a gap of %.1f even steps", len(places), count, widest)
		}
	}
}

func TestIsolatedSolutionsComeOnceEach(t *testing.T) {
	for text, want := range map[string]int{"want size=1; bound b,c=0": 2, "want size=1; want slant=0.5; bound c=0": 2, "want size=1; bound a=1; bound b,c=0": 1} {
		if result := solve(t, diamond(), ask(t, diamond(), text, 10)); result.Met() != want || len(result.Points) != want {
			t.Errorf("%s: got %+v", text, result.Points)
		}
	}
}

func TestOutOfReachGivesTheNearestMiss(t *testing.T) {
	result := solve(t, diamond(), ask(t, diamond(), "want slant=7; tie a + 2*c = 1", 5))
	if best := result.Points[0]; result.Met() != 0 || !near(best.Miss, 5.5) || !near(best.X[0], 2) || !near(best.X[2], -0.5) {
		t.Errorf("got %+v", result.Points)
	}
}

func TestInactiveOutputsAreNoSolution(t *testing.T) {
	m := randomModel(2, 2, 1)
	m.Active = active.Count(0, 2)
	m.Highest[0] = 3
	want := m.Predict(dataset.Matrix{Rows: 1, Cols: 2, Data: []float32{2.1, 0}}).Data[1]
	result := solve(t, m, Request{Goal: Goal{Wants: []Want{{Target: 1, Low: float64(want), High: float64(want)}}}, Count: 20})
	if result.Met() != 20 || slices.ContainsFunc(result.Points, func(p Point) bool { return p.X[0] < 2 }) {
		t.Errorf("got %+v", result.Points)
	}
}

func TestAWholeMapGivesBackItsInputs(t *testing.T) {
	m, truth := randomModel(5, 200, 2), []float32{1, -0.5, 2, 0.25, -1.5}
	y := m.Predict(dataset.Matrix{Rows: 1, Cols: 5, Data: truth}).Data
	for i := 0; i < len(y); i += 3 {
		y[i] = float32(math.NaN())
	}
	result := solve(t, m, Request{Goal: Goal{Wants: RowWants(y, m.Schema.Targets)}, Count: 5})
	if !result.Overdetermined || result.Met() != 1 || !slices.EqualFunc(result.Points[0].X, truth, func(a float64, b float32) bool { return near(a, float64(b)) }) {
		t.Errorf("got %+v", result.Points)
	}
}

func TestNearIsAsCloseAsAnyOfManySolutions(t *testing.T) {
	for seed := range noise.Key(6) {
		m := randomModel(3, 1, seed)
		r := ask(t, m, []string{"want y1=0.3", "want y1=0.3; tie x1 + x2 + x3 = 1", "want y1=0.3; bound x1=0:1"}[seed%3], 2000)
		dense := solve(t, m, r).Points
		r.Near = dataset.NewMatrix(20, 3)
		seed.Fill(r.Near.Data)
		for i, p := range solve(t, m, r).Points {
			for _, other := range dense {
				var gap float64
				for j, v := range r.Near.Row(i) {
					gap += math.Pow((other.X[j]-float64(v))/4, 2)
				}
				if p.Met != other.Met || p.Met && math.Sqrt(gap) < p.Distance-1e-3 {
					t.Fatalf("seed %d: %v is at %.4f from %v, and got %+v", seed, other.X, math.Sqrt(gap), r.Near.Row(i), p)
				}
			}
		}
	}
}

func TestNearEntersAClassAtItsEdge(t *testing.T) {
	r := ask(t, diamond(), "want where=in", 0)
	r.Near = dataset.Matrix{Rows: 2, Cols: 3, Data: []float32{1.5, 1, 0.7, 0.1, 0.2, 0.3}}
	points := solve(t, diamond(), r).Points
	if x := points[0].X; math.Abs(x[0]-0.75) > 5e-3 || math.Abs(x[1]-0.25) > 5e-3 || !near(x[2], 0.7) || points[1].Distance != 0 {
		t.Errorf("got %+v", points)
	}
}

func TestTheSafeguardSavesEvaluations(t *testing.T) {
	cost := map[Rule]float64{}
	for _, rule := range Rules {
		r := ask(t, diamond(), "want where=0.9", 100)
		r.Rule = rule
		result := solve(t, diamond(), r)
		if cost[rule] = result.Evaluations; result.Met() != 100 {
			t.Errorf("%s found %d", rule, result.Met())
		}
	}
	if !(cost[Safeguarded] < min(cost[Paper], cost[Halving])/2) {
		t.Errorf("evaluations: %v", cost)
	}
}

func TestThreadsDoNotChangeTheResult(t *testing.T) {
	for _, text := range []string{"boundary", "want size=1; want slant=0"} {
		r := ask(t, diamond(), text, 300)
		r.Threads = 1
		one := solve(t, diamond(), r)
		if r.Threads = 3; !reflect.DeepEqual(one, solve(t, diamond(), r)) {
			t.Errorf("%s differs", text)
		}
	}
}

func TestImpossibleRequestsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"want size=1; tie a + b = 5":                   "no inputs within the bounds",
		"want size=1; tie a = b; tie a = b + 1":        "no inputs within the bounds",
		"want size=1; tie a = b; bound a=1; bound b=0": "no inputs within the bounds",
		"want where=1.5":                               "between 0 and 1",
		"bound a=1":                                    "something to aim for",
	} {
		if _, err := Solve(t.Context(), diamond(), ask(t, diamond(), text, 1)); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func FuzzSettings(f *testing.F) {
	f.Add("where:in=0.2:")
	f.Add("s*=1")
	m := diamond()
	f.Fuzz(func(t *testing.T, text string) {
		wants, _ := ParseWants(text, m.Schema.Targets)
		bounds, _ := ParseBounds(text, m.Schema.Inputs)
		if wants == nil {
			wants = []Want{{Low: 1, High: 1}}
		}
		if _, err := Solve(t.Context(), m, Request{Goal: Goal{Wants: wants}, Space: Space{Bounds: bounds}, Count: 1}); err != nil && !badinput.Is(err) {
			t.Fatal(err)
		}
	})
}

func BenchmarkBoundary(b *testing.B) {
	m := randomModel(2, 1, 1)
	r := ask(b, m, "want y1=0.3", 100_000)
	r.Threads = 1
	for b.Loop() {
		solve(b, m, r)
	}
}
