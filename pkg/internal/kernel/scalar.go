package kernel

import "math"

// fma is x y + z, rounded once. Rounding the float64 sum straight to float32 would round twice,
// so an inexact sum is first moved to its odd neighbour.
func fma(x, y, z float32) float32 {
	product, addend := float64(x)*float64(y), float64(z)
	sum := product + addend
	bits := math.Float64bits(sum)
	if bits<<36 != 0 {
		return float32(sum) // too far from a tie for the first rounding to matter
	}
	part := sum - product
	switch lost := (product - (sum - part)) + (addend - part); {
	case lost*sum > 0:
		bits++
	case lost*sum < 0:
		bits--
	}
	return float32(math.Float64frombits(bits))
}

// Exp is math.Exp to 1e-10, with the same bits on every processor. It saturates at x = ±700.
func Exp(x float64) float64 {
	x = min(max(x, -700), 700)
	whole := math.RoundToEven(float64(x * math.Log2E))
	f := x - float64(whole*math.Ln2)
	sum := 1. / 362880
	for _, c := range [...]float64{1. / 40320, 1. / 5040, 1. / 720, 1. / 120, 1. / 24, 1. / 6, 1. / 2, 1, 1} {
		sum = float64(sum*f) + c
	}
	return sum * math.Float64frombits(uint64(int64(whole)+1023)<<52)
}

// Log is math.Log to 1e-10 for a positive x, with the same bits on every processor.
func Log(x float64) float64 {
	fraction, exponent := math.Frexp(x)
	if fraction < math.Sqrt2/2 {
		fraction, exponent = fraction+fraction, exponent-1
	}
	s := (fraction - 1) / (fraction + 1)
	square, sum := s*s, 2./11
	for _, c := range [...]float64{2. / 9, 2. / 7, 2. / 5, 2. / 3, 2} {
		sum = float64(sum*square) + c
	}
	return float64(sum*s) + float64(float64(exponent)*math.Ln2)
}

// Pow is x to the power y, for a positive x, with the same bits on every processor.
func Pow(x, y float64) float64 { return Exp(float64(y * Log(x))) }
