package sonar

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
)

// Draw returns scene number index of the endless random sequence that seed names.
func Draw(seed uint64, index int) Scene {
	var key [32]byte
	binary.LittleEndian.PutUint64(key[:], seed)
	binary.LittleEndian.PutUint64(key[8:], uint64(index))
	random := rand.New(rand.NewChaCha8(key))
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }

	var s Scene
	set := func(input int, low, high float64) { s[input] = float32(between(low, high)) }
	set(FloorNear, 100, 500)
	set(MiddleRange, 3000, 12000)
	set(FloorMiddle, 100, 500)
	set(FloorFar, 100, 500)
	deepest := min(200, float64(s[FloorNear])-10)
	set(SourceDepth, 5, deepest)
	set(ReceiverDepth, 5, deepest)
	set(PulseLength, 0.01, 1)
	set(Bandwidth, 100, 1000)
	set(Frequency, 1000, 5000)
	set(Noise, 50, 80)
	set(EchoDuration, 0.01, 0.2)
	set(WindSpeed, 0, 15)
	set(Scattering, -90, -65)
	s[GrainSize] = float32(math.Exp2(-between(0, 7)))

	water := thermocline{between(6, 26), between(3, 6), between(5, 100), between(60, 250)}
	for i, depth := range profileDepths {
		celsius := water.celsius(depth) + 0.08*random.NormFloat64()
		s[SoundSpeed+i] = float32(soundSpeed(celsius, depth))
	}
	return s
}

// thermocline is a mixed layer over water that cools with depth.
type thermocline struct{ surface, deep, mixedDepth, scale float64 }

func (t thermocline) celsius(depth float64) float64 {
	return t.deep + (t.surface-t.deep)*math.Exp(-max(depth-t.mixedDepth, 0)/t.scale)
}

// soundSpeed is Mackenzie's (1981) formula at a salinity of 35.
func soundSpeed(t, z float64) float64 {
	return 1448.96 + t*(4.591+t*(-5.304e-2+t*2.374e-4)) + z*(1.630e-2+z*(1.675e-7-7.139e-13*t*z))
}
