package sonar

import (
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// stillWater is a flat channel at 1500 m/s with no wind.
func stillWater(depth, source, grain float32) Scene {
	s := Draw(0, 0)
	s[FloorNear], s[FloorMiddle], s[FloorFar] = depth, depth, depth
	s[SourceDepth], s[ReceiverDepth], s[GrainSize], s[WindSpeed], s[Frequency] = source, source, grain, 0, 3000
	for i := range profileDepths {
		s[SoundSpeed+i] = 1500
	}
	return s
}

func simulated(t *testing.T, s Scene) []float32 {
	t.Helper()
	loss := make([]float32, Cells)
	if err := Simulate(&s, loss); err != nil {
		t.Fatal(err)
	}
	return loss
}

func TestSphericalSpreading(t *testing.T) {
	// The floor is out of reach, and an absurd wind takes the full 15 dB from each bounce off the surface.
	s := stillWater(1e5, 250, 1)
	s[WindSpeed] = 500
	loss := simulated(t, s)
	for i := range Ranges {
		for k := 4; k < 16; k++ {
			direct := math.Hypot(CellRange(i), CellDepth(k)-250)
			want := 20*math.Log10(direct) + volumeAbsorption(3)*direct
			if got := float64(loss[i*Depths+k]); math.Abs(got-want) > 0.2 {
				t.Fatalf("cell %d, %d: %.2f dB, want %.2f", i, k, got, want)
			}
		}
	}
}

// imageSum is the loss in a flat channel of constant speed, where each path is a straight line from an image of the source.
func imageSum(s Scene, r, z float64) float64 {
	w, depth, intensity := newSea(&s), float64(s[FloorNear]), 0.0
	for n := -200.0; n <= 200; n++ {
		for _, mirrored := range []float64{0, 1} {
			rise := 2*n*depth + (1-2*mirrored)*w.sourceDepth - z
			length := math.Hypot(r, rise)
			if sin := math.Abs(rise) / length; sin < math.Sin(aperture) {
				intensity += math.Exp(-w.absorption*length) / (length * length) *
					math.Pow(w.sediment.reflected(sin, 1500), math.Abs(n)) *
					math.Pow(w.surface.reflected(sin), math.Abs(n-mirrored))
			}
		}
	}
	return -10 * math.Log10(intensity)
}

func TestChannelMatchesItsImages(t *testing.T) {
	for _, grain := range []float32{1, 0.1, 0.01} {
		s := stillWater(200, 60, grain)
		s[WindSpeed] = 6
		loss := simulated(t, s)
		for i := 2; i < Ranges; i++ {
			for k := range s.ActiveDepths(i) {
				got, want := float64(loss[i*Depths+k]), imageSum(s, CellRange(i), CellDepth(k))
				if math.Abs(got-want) > 0.3 {
					t.Fatalf("grain %g, cell %d, %d: %.2f dB, want %.2f", grain, i, k, got, want)
				}
			}
		}
	}
}

func TestRaysObeySnellsLaw(t *testing.T) {
	// Where speed falls evenly to an axis at 250 m and rises evenly again, a ray from the axis
	// is a chain of equal arcs of radius speed / (gradient cos).
	const gradient, axis, angle = 0.125, 250, 0.15
	s := stillWater(500, axis, 1)
	for i, depth := range profileDepths {
		s[SoundSpeed+i] += float32(gradient * math.Abs(depth-axis))
	}
	w, p := newSea(&s), path{}
	w.trace(angle, &p)
	radius := 1500 / (gradient * math.Cos(angle))
	chord := 2 * radius * math.Sin(angle)
	for i := range Ranges {
		arcs, along := math.Modf(CellRange(i) / chord)
		offset := (along - 0.5) * chord
		sag := math.Sqrt(radius*radius-offset*offset) - radius*math.Cos(angle)
		if got, want := p.crossings[i].depth, axis+math.Pow(-1, arcs)*sag; math.Abs(got-want) > 1e-6 {
			t.Fatalf("column %d: depth %g, want %g", i, got, want)
		}
	}
}

func TestSlopeSteepensARayByTwiceItsAngle(t *testing.T) {
	s := stillWater(500, 400, 1)
	s[MiddleRange], s[FloorMiddle] = 8000, 100
	w, p := newSea(&s), path{}
	w.trace(1e-12, &p)
	// The level ray meets the floor at 2 km.
	want := 400 - 1000*math.Tan(2*math.Atan(0.05))
	if got := p.crossings[14].depth; math.Abs(got-want) > 1e-6 {
		t.Errorf("depth at 3 km is %g, want %g", got, want)
	}
}

func TestFloorReflectsAsRayleighSays(t *testing.T) {
	lossless := sediment{density: 2, slowness: complex(1.0/1800, 0)}
	if got := lossless.reflected(0.5, 1500); math.Abs(got-1) > 1e-12 {
		t.Errorf("below the critical angle %g returns, want all", got)
	}
	const amplitude = (3600.0 - 1500) / (3600 + 1500)
	if got, want := lossless.reflected(1, 1500), amplitude*amplitude; math.Abs(got-want) > 1e-12 {
		t.Errorf("at normal incidence %g returns, want %g", got, want)
	}
}

func TestImpossibleScenesNameTheirInput(t *testing.T) {
	for input, value := range map[int]float32{
		SourceDepth: 501, ReceiverDepth: -1, Frequency: 0, WindSpeed: -1, GrainSize: 0, MiddleRange: MaxRange,
		FloorFar: -5, Noise: float32(math.NaN()), SoundSpeed + 3: float32(math.Inf(1)),
	} {
		s := Draw(1, 0)
		s[input] = value
		if e, ok := errors.AsType[*ImpossibleError](Simulate(&s, nil)); !ok || e.Input != input {
			t.Errorf("%s = %g: got %v", InputNames()[input], value, e)
		}
	}
}

func TestAnyPossibleSceneGivesAMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Draw(rapid.Uint64().Draw(t, "seed"), 0)
		for _, input := range rapid.SliceOfN(rapid.IntRange(0, Inputs-1), 1, 4).Draw(t, "inputs") {
			s[input] *= rapid.SampledFrom([]float32{0, 1e-30, 1e-3, 0.1, 0.9, 10, 1e3, 1e30}).Draw(t, "factor")
		}
		loss := make([]float32, Cells)
		if Simulate(&s, loss) != nil {
			return
		}
		for cell, dB := range loss {
			active := cell%Depths < s.ActiveDepths(cell/Depths)
			if active != (dB > 0 && dB <= MaxLoss) {
				t.Fatalf("cell %d is %g dB, active %v", cell, dB, active)
			}
		}
	})
}

func TestASceneAlwaysGivesTheSameMap(t *testing.T) {
	first := simulated(t, Draw(3, 7))
	other := simulated(t, Draw(3, 8))
	same := func(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }
	if slices.EqualFunc(first, other, same) || !slices.EqualFunc(first, simulated(t, Draw(3, 7)), same) {
		t.Error("a map must depend on its scene and on nothing else")
	}
}

func BenchmarkSimulate(b *testing.B) {
	loss := make([]float32, Cells)
	for i := 0; b.Loop(); i++ {
		s := Draw(1, i)
		if err := Simulate(&s, loss); err != nil {
			b.Fatal(err)
		}
	}
}
