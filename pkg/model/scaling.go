package model

import (
	"math"
	"slices"

	"example.com/sounder/pkg/internal/kernel"
)

// Scaling relates the data's units to the network's: value = Centre + Spread * standard value.
// A column that was constant has no Spread, and its standard value is always zero.
type Scaling struct {
	Centre []float32 `json:"centre"`
	Spread []float32 `json:"spread"`
	// Warps bend some inputs, in column order. At its Centre, a bent input still has the slope 1/Spread.
	Warps []Warp `json:"warps,omitempty"`
}

// Warp draws in the long tails of an input, as asinh((value - Pivot) / Knee). That is straight
// within a Knee of the Pivot, and a logarithm far from it.
type Warp struct {
	Column int     `json:"column"`
	Pivot  float32 `json:"pivot"`
	Knee   float32 `json:"knee"`
}

// Bend is the warp itself, with the same bits on every processor.
func (w Warp) Bend(value float64) float64 {
	z := (value - float64(w.Pivot)) / float64(w.Knee)
	if !(math.Abs(z) > 1e-3) {
		return z
	}
	return math.Copysign(kernel.Log(math.Abs(z)+math.Sqrt(float64(z*z)+1)), z)
}

// Unbend is the inverse of Bend.
func (w Warp) Unbend(bent float64) float64 {
	return float64(w.Pivot) + float64(float64(w.Knee)*(kernel.Exp(bent)-kernel.Exp(-bent))/2)
}

// Slope is the derivative of Bend.
func (w Warp) Slope(value float64) float64 {
	off, knee := value-float64(w.Pivot), float64(w.Knee)
	return 1 / math.Sqrt(float64(off*off)+float64(knee*knee))
}

// Bent is a Warp with the constants that standardise it: the standard value is (Bend - Middle) * Gain.
type Bent struct {
	Warp
	Middle, Gain float64
}

// Bents works out the constants of each warp.
func (s Scaling) Bents() []Bent {
	var bents []Bent
	for _, w := range s.Warps {
		centre := float64(s.Centre[w.Column])
		bents = append(bents, Bent{w, w.Bend(centre), 1 / (w.Slope(centre) * float64(s.Spread[w.Column]))})
	}
	return bents
}

func (s Scaling) covers(columns int) bool {
	if len(s.Centre) != columns || len(s.Spread) != columns {
		return false
	}
	last := -1
	return !slices.ContainsFunc(s.Warps, func(w Warp) bool {
		before := last
		last = w.Column
		return w.Column <= before || w.Column >= columns || w.Knee <= 0 || s.Spread[w.Column] == 0
	})
}

// Gains returns the standard units in one of each column's own, at its Centre.
func (s Scaling) Gains() []float32 {
	gains := make([]float32, len(s.Spread))
	for i, spread := range s.Spread {
		if spread != 0 {
			gains[i] = 1 / spread
		}
	}
	return gains
}

// Standardiser takes rows into the network's units.
type Standardiser struct {
	centre, gains []float32
	bents         []Bent
}

// Standardiser prepares the scaling for use.
func (s Scaling) Standardiser() Standardiser { return Standardiser{s.Centre, s.Gains(), s.Bents()} }

// Targets standardises a row, keeping NaN.
func (s Standardiser) Targets(dst, row []float32) {
	kernel.Mix(dst, 1, row, -1, s.centre)
	kernel.Multiply(dst, dst, s.gains)
}

// Inputs standardises a row into another, and fills a missing value with the centre.
func (s Standardiser) Inputs(dst, row []float32) {
	s.Targets(dst, row)
	for _, b := range s.bents {
		dst[b.Column] = float32((b.Bend(float64(row[b.Column])) - b.Middle) * b.Gain)
	}
	for i, v := range dst {
		if v != v {
			dst[i] = 0
		}
	}
}

// Slopes sets dst to the derivative of each of a row's standard inputs.
func (s Standardiser) Slopes(dst, row []float32) {
	copy(dst, s.gains)
	for _, b := range s.bents {
		if v := row[b.Column]; v == v {
			dst[b.Column] = float32(b.Slope(float64(v)) * b.Gain)
		}
	}
}
