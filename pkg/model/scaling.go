package model

import "example.com/sounder/pkg/internal/kernel"

// Scaling relates the data's units to the network's: value = Centre + Spread * standard value.
// A column that was constant has no Spread, and its standard value is always zero.
type Scaling struct {
	Centre []float32 `json:"centre"`
	Spread []float32 `json:"spread"`
}

func (s Scaling) covers(columns int) bool {
	return len(s.Centre) == columns && len(s.Spread) == columns
}

// Gains returns the standard units in one of each column's own.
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
type Standardiser struct{ centre, gains []float32 }

// Standardiser prepares the scaling for use.
func (s Scaling) Standardiser() Standardiser { return Standardiser{s.Centre, s.Gains()} }

// Targets standardises a row, keeping NaN.
func (s Standardiser) Targets(dst, row []float32) {
	kernel.Mix(dst, 1, row, -1, s.centre)
	kernel.Multiply(dst, dst, s.gains)
}

// Inputs standardises a row, and fills a missing value with the centre.
func (s Standardiser) Inputs(dst, row []float32) {
	s.Targets(dst, row)
	for i, v := range dst {
		if v != v {
			dst[i] = 0
		}
	}
}
