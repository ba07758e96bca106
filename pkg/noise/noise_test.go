package noise

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"
)

// The first outputs of the reference SplitMix64 for this seed. Saved runs depend on them.
func TestStreamIsSplitMix64(t *testing.T) {
	s := Key(1234567).Stream()
	for _, want := range []uint64{6457827717110365317, 3203168211198807973, 9817491932198370423} {
		if got := s.Uint64(); got != want {
			t.Fatalf("got %d, want %d", got, want)
		}
	}
}

func TestDerivedKeysDiffer(t *testing.T) {
	seen := map[Key]bool{}
	for seed := range Key(20) {
		for round := range 50 {
			for lane := range 50 {
				seen[seed.At(round).At(lane)] = true
			}
		}
	}
	if len(seen) != 20*50*50 {
		t.Errorf("only %d distinct keys", len(seen))
	}
}

func TestNormalQuantiles(t *testing.T) {
	s, draws := Key(1).Stream(), make([]float64, 100000)
	for i := range draws {
		draws[i] = s.Normal()
	}
	slices.Sort(draws)
	for _, p := range []float64{0.01, 0.2, 0.5, 0.9, 0.99} {
		if got, want := draws[int(p*1e5)], distuv.UnitNormal.Quantile(p); math.Abs(got-want) > 0.04 {
			t.Errorf("quantile %v is %v, want %v", p, got, want)
		}
	}
}
