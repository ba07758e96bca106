package querylab

import (
	"math"
	"testing"

	"example.com/sounder/pkg/query"
)

func TestTheOracleHasThePapersJitter(t *testing.T) {
	// The chance that (0.8, 0) is labelled inside, by quadrature.
	const rows, variance = 20000, 0.05
	var want float64
	for y := -0.9995; y < 1; y += 0.001 {
		half := math.Sqrt(1 - y*y)
		across := math.Erf((half-0.8)/math.Sqrt(2*variance)) - math.Erf((-half-0.8)/math.Sqrt(2*variance))
		want += across / 2 * math.Exp(-y*y/(2*variance)) / math.Sqrt(2*math.Pi*variance) * 0.001
	}
	oracle, inside := Circle.Oracle(1), 0.
	for range rows {
		reply, err := oracle.Ask(t.Context(), nil, [][]float64{{0.8, 0}})
		if err != nil {
			t.Fatal(err)
		}
		inside += class(reply.Rows[0][0] == "1") / rows
	}
	if math.Abs(inside-want) > 0.01 {
		t.Errorf("%.3f of the labels are inside, want %.3f", inside, want)
	}
}

func TestQueriesBeatTwiceAsManyRandomLabels(t *testing.T) {
	if testing.Short() {
		t.Skip("trains a few thousand networks")
	}
	for _, p := range []*Problem{Problems[0], Problems[4]} {
		queries, err := p.Measure(t.Context(), 3, func(*query.Plan) {})
		if err != nil {
			t.Fatal(err)
		}
		random, err := p.Measure(t.Context(), 3, Row{Labels: 2 * p.Budget, Random: 2 * p.Budget}.AsDefaults)
		if err != nil || queries.Median > random.Median {
			t.Errorf("%s: %+v against %+v, %v", p.Name, queries, random, err)
		}
	}
}
