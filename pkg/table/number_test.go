package table

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
)

func checkAgainstStrconv(t *testing.T, text string) bool {
	got, ok := parsePlain(text, false)
	if want, err := strconv.ParseFloat(text, 64); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
		t.Errorf("%q: %v, and strconv gives %v, %v", text, got, want, err)
	}
	return ok
}

func TestPlainNumbersAreReadExactly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20000 {
		text := strconv.FormatFloat(random.NormFloat64()*math.Pow10(random.IntN(7)), 'f', random.IntN(9), 64)
		if !checkAgainstStrconv(t, text) {
			t.Fatalf("%q took the slow path", text)
		}
	}
}

func FuzzPlainNumber(f *testing.F) {
	for _, seed := range []string{"-0", ".", "-.5", "5.", "1.2.3", "9007199254740993", "--1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkAgainstStrconv(t, text) })
}
