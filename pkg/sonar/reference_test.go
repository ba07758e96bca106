package sonar

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"example.com/sounder/pkg/dataset"
)

func loadMaps(t *testing.T, path string) *dataset.Set {
	t.Helper()
	file, err := dataset.Open(path, dataset.Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	set, err := dataset.Load(file)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

// compareWithBellhop checks rows [from, to) over the cells where Bellhop's loss is under 100 dB.
func compareWithBellhop(t *testing.T, set *dataset.Set, from, to int) {
	t.Helper()
	var misses []float64
	var bias, squares float64
	for row := from; row < to; row++ {
		ruled := make([]float32, Cells)
		FloorRule().Blank(set.X.Row(row), ruled)
		for cell, got := range simulated(t, Scene(set.X.Row(row))) {
			want := set.Y.Row(row)[cell]
			if (got > 0) != (want > 0) || (ruled[cell] == 0) != (want > 0) {
				t.Fatalf("row %d, cell %d: Bellhop has %g, the simulator %g and the rule %g", row, cell, want, got, ruled[cell])
			}
			if miss := float64(got - want); want < 100 {
				misses, bias, squares = append(misses, math.Abs(miss)), bias+miss, squares+miss*miss
			}
		}
	}
	slices.Sort(misses)
	count := float64(len(misses))
	median, rms := misses[len(misses)/2], math.Sqrt(squares/count)
	t.Logf("scenes %d to %d: median difference %.3f dB, RMS %.3f dB, bias %+.3f dB", from+1, to, median, rms, bias/count)
	if median > 0.15 || rms > 1 {
		t.Error("the maps have drifted from Bellhop's")
	}
}

// The fixture is the last ten reference scenes, traced by Bellhop (M. B. Porter) with 20,000 beams.
func TestMatchesBellhop(t *testing.T) {
	compareWithBellhop(t, loadMaps(t, "testdata/bellhop.npz"), 0, 10)
}

func TestMatchesTheWholeReference(t *testing.T) {
	shared := os.Getenv("SOUNDER_SHARED")
	if shared == "" {
		t.Skip("set SOUNDER_SHARED to a folder that holds data/sonar/reference.npz")
	}
	set := loadMaps(t, filepath.Join(shared, "data", "sonar", "reference.npz"))
	compareWithBellhop(t, set, 0, set.Len())
	// The first 40 chose the simulator's settings.
	compareWithBellhop(t, set, 40, set.Len())
}
