package sonar

import (
	"math"
	"math/cmplx"
)

// nepersPerDB turns a loss in dB into the exponent of an energy ratio.
const nepersPerDB = math.Ln10 / 10

// volumeAbsorption is Thorp's formula, in dB per metre.
func volumeAbsorption(kHz float64) float64 {
	f2 := kHz * kHz
	return (3.3e-3 + 0.11*f2/(1+f2) + 44*f2/(4100+f2) + 3e-4*f2) / 1000
}

// surface is the loss in dB of a vertical bounce off the wind's bubble layer, after APL-UW TR 9407.
type surface float64

func newSurface(wind, kHz float64) surface {
	return surface(1.26e-3 * math.Pow(max(wind, 6), 1.57) * math.Pow(kHz, 0.85) * math.Exp(1.2*min(wind-6, 0)))
}

// reflected is the share of energy that survives a bounce whose grazing angle has the given sine.
func (s surface) reflected(sin float64) float64 {
	const worstDB = 15
	return math.Exp(-nepersPerDB * min(float64(s)/sin, worstDB))
}

// sediment is a fluid half-space under the sea.
type sediment struct {
	density  float64    // relative to water
	slowness complex128 // its imaginary part is the attenuation
}

// newSediment follows APL-UW TR 9407, whose fits hold for grains of 2 mm down to 2 µm.
// Coarser and finer grains are treated as those.
func newSediment(grainMM float64) sediment {
	m := min(max(-math.Log2(grainMM), -1), 9)
	var speedRatio, density float64
	switch {
	case m < 1:
		speedRatio = 1.2778 + m*(-0.056452+m*0.002709)
		density = 2.3139 + m*(-0.17057+m*0.007797)
	case m < 5.3:
		speedRatio = 1.3425 + m*(-0.1382798+m*(0.0213937-m*0.0014881))
		density = 3.0455 + m*(-1.1069031+m*(0.2290201-m*0.0165406))
	default:
		speedRatio = 1.0019 - 0.0024324*m
		density = 1.1565 - 0.0012973*m
	}
	dBPerWavelength := 1.5 * sedimentAttenuation(m) * speedRatio
	lossTangent := dBPerWavelength * nepersPerDB / (4 * math.Pi)
	return sediment{density, 1 / complex(1500*speedRatio, 1500*speedRatio*lossTangent)}
}

// sedimentAttenuation is in dB per metre and kHz, for grains of 2^-m mm.
func sedimentAttenuation(m float64) float64 {
	switch {
	case m < 2.6:
		return 0.4556 + 0.0245*m
	case m < 4.5:
		return 0.1978 + 0.1245*m
	case m < 6:
		return 8.0399 + m*(-2.5228+m*0.20098)
	}
	return 0.9431 + m*(-0.2041+m*0.0117)
}

// reflected is the share of a plane wave's energy that returns into water of the given sound speed.
func (s sediment) reflected(sin, speed float64) float64 {
	index := s.slowness * complex(speed, 0)
	below := cmplx.Sqrt(index*index - complex(1-sin*sin, 0))
	above, re, im := s.density*sin, real(below), imag(below)
	return ((above-re)*(above-re) + im*im) / ((above+re)*(above+re) + im*im)
}
