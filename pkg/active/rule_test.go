package active

import (
	"encoding/json"
	"strings"
	"testing"
)

// pattern shows which outputs the rule leaves active, after a trip through JSON.
func pattern(t *testing.T, r *Rule, outputs int, x ...float32) string {
	t.Helper()
	text, err := json.Marshal(r)
	if err != nil {
		t.Fatal(err)
	}
	var stored Rule
	if err := json.Unmarshal(text, &stored); err != nil {
		t.Fatal(err)
	}
	if err := stored.Check(len(x), outputs); err != nil {
		t.Fatal(err)
	}
	y, shown := make([]float32, outputs), []byte(strings.Repeat("#", outputs))
	stored.Blank(x, y)
	for i, v := range y {
		if v != 0 {
			shown[i] = '.'
		}
	}
	return string(shown)
}

func TestRules(t *testing.T) {
	valley := &Rule{Profile: &Profile{
		Stations: []float64{-1, 1, 2, 5}, Levels: []float64{1, 2, 3},
		Knots: []Knot{{Height: Term{Constant: 1}}, {Input(0), Input(1)}, {At: Term{Constant: 4}}},
	}}
	for _, c := range []struct {
		rule *Rule
		x    []float32
		want string
	}{
		{Count(0, 4), []float32{2}, "##.."},
		{Count(1, 4), []float32{2, 0}, "...."},
		{Count(0, 4), []float32{9}, "####"},
		{Count(0, 4), []float32{nan}, "####"},
		{&Rule{Mask: []int{2, 0, 1}}, []float32{0, nan, 1}, "#.#"},
		{valley, []float32{2, 3}, "#.." + "##." + "###" + "..."},
	} {
		if got := pattern(t, c.rule, len(c.want), c.x...); got != c.want {
			t.Errorf("inputs %v give %s, want %s", c.x, got, c.want)
		}
	}
}

func TestALargeGridIsCutAlongItsDiagonal(t *testing.T) {
	const side = 300
	line := &Profile{Knots: []Knot{{Height: Input(0)}, {At: Term{Constant: side}}}}
	want := ""
	for i := range side {
		line.Stations, line.Levels = append(line.Stations, float64(i)), append(line.Levels, float64(i)+0.5)
		want += strings.Repeat("#", side-i) + strings.Repeat(".", i)
	}
	if pattern(t, &Rule{Profile: line}, side*side, side) != want {
		t.Error("other outputs are active")
	}
}

func TestRulesThatDoNotFitAreRefused(t *testing.T) {
	for name, rule := range map[string]*Rule{
		"empty": {}, "too few outputs": Count(0, 1), "no such input": Count(3, 2), "negative input": {Mask: []int{0, -1}},
		"no knots": {Profile: &Profile{Stations: []float64{0}, Levels: []float64{1, 2}}},
	} {
		if rule.Check(3, 2) == nil {
			t.Errorf("%s: accepted", name)
		}
	}
}
