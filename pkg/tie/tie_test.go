package tie

import (
	"math"
	"slices"
	"strings"
	"testing"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/noise"
)

var columns = []dataset.Column{{Name: "a"}, {Name: "a-b"}, {Name: "kind", Levels: []string{"p", "q", "r"}}, {Name: "Mass (kg)"}}

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"a = -(a-b + mass (kg))":  "a + a-b + Mass (kg) = 0",
		"2*(a + 1) - a-b/4 = 1e1": "2*a - 0.25*a-b = 8",
		"a * a-b = 1":             "not linear",
		"a + kind = 1":            "categories",
		"a + c = 1":               "the inputs are",
		"a + 1":                   `expected "="`,
		"a = a":                   "no input",
		"a/0 = 1":                 "finite",
		strings.Repeat("(", 99):   "nested",
	} {
		tie, err := Parse(text, columns)
		if err == nil && tie.Text(columns) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %s, %v; want %s", text, tie.Text(columns), err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("2*(a + 1) - Mass (kg)/4 = 1e1")
	f.Fuzz(func(t *testing.T, text string) {
		tie, err := Parse(text, columns)
		if err != nil {
			return
		}
		if again, err := Parse(tie.Text(columns), columns); err != nil || !slices.Equal(again.Weights, tie.Weights) || again.Total != tie.Total {
			t.Fatalf("%q became %q: %v", text, tie.Text(columns), err)
		}
	})
}

func TestFind(t *testing.T) {
	rounded := func(v float64) float32 { return float32(math.Round(v*100) / 100) }
	for _, c := range []struct {
		name, want string
		rows       int
		last       func(row int, a, b float64) float64
	}{
		{"a rounded mixture", "x1 + x3 + x4 = 100", 3000, func(_ int, a, b float64) float64 { return 100 - a - b }},
		{"a multiple", "- 2.5*x3 + x4 = 0", 50, func(_ int, _, b float64) float64 { return 2.5 * b }},
		{"a product", "", 500, func(_ int, a, b float64) float64 { return a * b }},
		{"a constant", "", 500, func(int, float64, float64) float64 { return 7 }},
		{"too few rows", "", 4, func(_ int, a, b float64) float64 { return a * b }},
		{"the first rows only", "", 3000, func(row int, a, _ float64) float64 { return a + float64(row/2000) }},
	} {
		random, x := noise.Key(1).Stream(), dataset.NewMatrix(c.rows, 4)
		for i := range c.rows {
			a, b := 40*random.Float64(), 50*random.Float64()
			copy(x.Row(i), []float32{rounded(a), float32(random.Normal()), rounded(b), rounded(c.last(i, a, b))})
		}
		set := dataset.NewSet(x, dataset.NewMatrix(c.rows, 1))
		ties, err := Find(set)
		got := ""
		for _, tie := range ties {
			got += tie.Text(set.Columns.Inputs)
		}
		if got != c.want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", c.name, got, err, c.want)
		}
	}
}
