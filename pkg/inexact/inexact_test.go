package inexact

import (
	"slices"
	"testing"

	"example.com/sounder/pkg/mlp"
)

func TestTrainingThroughFourBitsRecoversTheCircle(t *testing.T) {
	if testing.Short() {
		t.Skip("it trains a dozen networks")
	}
	o, err := (&Experiment{Bits: []int{4}, Seeds: 3}).Run(t.Context(), Circle())
	if err != nil {
		t.Fatal(err)
	}
	for _, way := range Ways[1:] {
		if share, defined := o.Recovered(o.Rows[0], way); !defined || share < 0.5 || median(o.Float) > 2 {
			t.Errorf("%s recovers %.2f: %+v", way, share, o)
		}
	}
}

func TestTheTableGivesMediansAndShares(t *testing.T) {
	o := Outcome{Float: []float64{1, 3}, Rows: []Row{
		{mlp.Arithmetic{WeightBits: 4}, map[Way][]float64{Rounded: {6, 90, 5}, Backprop: {3}, Guided: {2}, Classic: {7}}},
		{mlp.Arithmetic{Noise: 0.1}, map[Way][]float64{Rounded: {2.1}, Backprop: {2}, Guided: {2}, Classic: {2}}}}}
	want := [][]string{{"4 bits", "6.00", "3.00 (75%)", "2.00 (100%)", "7.00 (-25%)"}, {"noise 0.1", "2.10", "2.00", "2.00", "2.00"}}
	if got := o.Table().Rows; !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("got %q", got)
	}
}
