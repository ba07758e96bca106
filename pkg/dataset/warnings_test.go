package dataset

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestWarnings(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	// Each case gives column a and the target from the row's number and two random numbers, and the one warning due.
	for _, c := range []struct {
		want  string
		cells func(i int, u, v float64) (a, y string)
	}{
		{"", func(_ int, u, v float64) (string, string) { return fmt.Sprint(u), fmt.Sprint(u + v) }},
		{"", func(i int, _, v float64) (string, string) { return fmt.Sprint(i%3 - 1), fmt.Sprint(v) }},
		{`-200 looks like a mark for a missing value in "a"`, func(i int, u, v float64) (string, string) {
			return either(i%9 == 0, "-200", fmt.Sprint(1000*u)), fmt.Sprint(v)
		}},
		{`9999 looks like a mark for a missing value in "y"`, func(i int, u, v float64) (string, string) {
			return fmt.Sprint(u), either(i == 50, "9999", fmt.Sprint(v))
		}},
		{`"a" looks like a row number`, func(i int, _, v float64) (string, string) { return fmt.Sprint(i + 1), fmt.Sprint(v) }},
		{`"a" gives away the target "y"`, func(_ int, u, _ float64) (string, string) { return fmt.Sprint(u), fmt.Sprint(32 - 1.8*u) }},
		{`"a" gives away the target "y"`, func(_ int, u, _ float64) (string, string) { return fmt.Sprint(u), either(u > .3, "hi", "lo") }},
		{`"a" gives away the target "y"`, func(_ int, u, _ float64) (string, string) { return either(u > .3, "hi", "lo"), fmt.Sprint(u) }},
		{`"a" gives away the target "y"`, func(_ int, u, _ float64) (string, string) {
			return either(u > .3, "p", "q"), either(u > .3, "hi", "lo")
		}},
		{`"a", which never varies`, func(_ int, _, v float64) (string, string) { return "3", fmt.Sprint(v) }},
		{`"a" varies too little`, func(_ int, u, v float64) (string, string) { return fmt.Sprint(1.7e9 + 1000*u), fmt.Sprint(v) }},
		{"give --classify", func(i int, u, _ float64) (string, string) { return fmt.Sprint(u), fmt.Sprint(i % 3) }},
		{`both "Male" and "male"`, func(i int, _, v float64) (string, string) { return either(i == 4, "Male", "male"), fmt.Sprint(v) }},
		{`of 100 rows: 25 in "a"`, func(i int, u, v float64) (string, string) {
			return either(i%4 == 1, "NA", fmt.Sprint(u)), fmt.Sprint(v)
		}},
		{"no target in 2 rows", func(i int, u, v float64) (string, string) { return fmt.Sprint(u), either(i > 97, "", fmt.Sprint(v)) }},
		{`"a" is left out, since it has 100 different texts`, func(i int, _, v float64) (string, string) { return fmt.Sprint("s", i), fmt.Sprint(v) }},
		{`"a" is left out, since it holds dates`, func(i int, _, v float64) (string, string) { return fmt.Sprint(i%24, ":00"), fmt.Sprint(v) }},
	} {
		f, _, err := load(t, rowsOf("a,b,y", 100, func(i int) string {
			a, y := c.cells(i, random.Float64(), random.Float64())
			return fmt.Sprintf("%s,%g,%s", a, random.NormFloat64(), y)
		}), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := f.Warnings(); len(got) > 1 || (len(got) == 0) != (c.want == "") || !strings.Contains(strings.Join(got, ""), c.want) {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func TestOneOddCellInAMapIsNoMark(t *testing.T) {
	const rows, cells = 20, 300
	x, y := array{"x", []int{rows}, make([]float32, rows)}, array{"y", []int{rows, cells}, make([]float32, rows*cells)}
	for i := range y.values {
		y.values[i] = 60 + float32(i%7)
	}
	for repeats, want := range []bool{false, true} {
		y.values[repeats*cells] = 99
		f, _, err := load(t, archiveText(x, y), Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(f.Warnings(), "; "); strings.Contains(got, "looks like a mark") != want {
			t.Errorf("with %d of them: %s", repeats+1, got)
		}
	}
}
