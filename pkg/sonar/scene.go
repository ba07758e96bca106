// Package sonar computes acoustic transmission loss in a shallow sea by ray tracing.
// It is the slow simulator that Sounder's demonstration replaces with a network.
package sonar

import (
	"fmt"
	"math"
)

// The map's grid. Cell Depths*i + k lies at CellRange(i) and CellDepth(k).
const (
	Ranges    = 75
	Depths    = 20
	Cells     = Ranges * Depths
	RangeStep = 200.0
	DepthStep = 25.0
	MaxRange  = Ranges * RangeStep
)

// MaxLoss is the loss in dB given to every cell that is quieter than that.
const MaxLoss = 120

// CellRange is the distance in metres from the sonar to column i of the map.
func CellRange(i int) float64 { return RangeStep * float64(i+1) }

// CellDepth is the depth in metres of row k of the map.
func CellDepth(k int) float64 { return DepthStep * (float64(k) + 0.5) }

// Positions in a Scene. Lengths are in metres, but for the grain size in millimetres.
const (
	SourceDepth = iota
	ReceiverDepth
	PulseLength
	Bandwidth
	Frequency
	Noise
	EchoDuration
	WindSpeed
	Scattering
	GrainSize
	FloorNear
	MiddleRange
	FloorMiddle
	FloorFar
	// SoundSpeed is the first of the speeds, which run from the surface down.
	SoundSpeed
	Inputs = SoundSpeed + len(profileDepths)
)

var profileDepths = [...]float64{0, 10, 20, 30, 50, 75, 100, 125, 150, 200, 250, 300, 400, 500}

// Scene is the sonar's settings and the sea around it.
type Scene [Inputs]float32

// InputNames names each position of a Scene.
func InputNames() []string {
	names := []string{
		"source_depth", "receiver_depth", "pulse_length", "bandwidth", "frequency", "noise", "echo_duration",
		"wind_speed", "scattering", "grain_size", "floor_near", "middle_range", "floor_middle", "floor_far",
	}
	for _, depth := range profileDepths {
		names = append(names, fmt.Sprintf("speed_%g", depth))
	}
	return names
}

// ImpossibleError says which input rules a scene out.
type ImpossibleError struct {
	Input  int
	Value  float32
	Reason string
}

func (e *ImpossibleError) Error() string {
	return fmt.Sprintf("%s (column %d of a scene) is %g, but %s", InputNames()[e.Input], e.Input+1, e.Value, e.Reason)
}

// Validate returns an *ImpossibleError for a scene that cannot exist. Unusual scenes pass.
func (s *Scene) Validate() error {
	for input, value := range s {
		if reason := objection(input, float64(value)); reason != "" {
			return &ImpossibleError{input, value, reason}
		}
	}
	for _, input := range []int{SourceDepth, ReceiverDepth} {
		if s[input] > s[FloorNear] {
			return &ImpossibleError{input, s[input], fmt.Sprintf("floor_near is only %g m deep", s[FloorNear])}
		}
	}
	return nil
}

func objection(input int, value float64) string {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return "every input needs a finite number"
	}
	switch input {
	case Noise, Scattering:
	case SourceDepth, ReceiverDepth, WindSpeed:
		if value < 0 {
			return "it cannot be negative"
		}
	case MiddleRange:
		if value <= 0 || value >= MaxRange {
			return fmt.Sprintf("it must lie between 0 and %g m", MaxRange)
		}
	default:
		if value <= 0 {
			return "it must be above 0"
		}
	}
	return ""
}
