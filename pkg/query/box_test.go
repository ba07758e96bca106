package query

import (
	"testing"

	"example.com/sounder/pkg/noise"
)

func TestNearestAgreesWithTryingEveryPlace(t *testing.T) {
	random, b := noise.Key(1).Stream(), newBox(&Ledger{Plan: Plan{Inputs: []Input{{"a", -2, 2}, {"b", 10, 11}, {"c", 5, 5}}}})
	for i := range 400 {
		x, wrap, want := b.draw(&random), i%2 == 0, 3.
		for _, p := range b.asked {
			want = min(want, b.gap(x, p.x, wrap))
		}
		if got := b.nearest(x, wrap); got != want {
			t.Fatalf("among %d places: got %v, want %v", i, got, want)
		}
		b.add(x)
	}
}
