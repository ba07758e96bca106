package energy

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/noise"
)

// Jitter is noise in the inputs. A draw is Deviations times Factor times independent unit numbers.
type Jitter struct {
	// Deviations holds a standard deviation for each input.
	Deviations []float32 `json:"deviations"`
	// Factor is a row-major square root of the inputs' correlations, or nil if there are none.
	Factor []float32 `json:"factor,omitempty"`
}

// FromCovariance returns the jitter with a full covariance, which may be singular.
func FromCovariance(covariance [][]float64) (*Jitter, error) {
	n := len(covariance)
	j := &Jitter{make([]float32, n), make([]float32, n*n)}
	correlation := mat.NewSymDense(n, nil)
	for a, row := range covariance {
		if len(row) != n || !(row[a] >= 0) {
			return nil, badinput.Errorf("row %d of the covariance needs %d numbers, with a variance of zero or more", a+1, n)
		}
		j.Deviations[a] = float32(math.Sqrt(row[a]))
		for b := range a + 1 {
			scale := math.Sqrt(row[a] * covariance[b][b])
			if !(math.Abs(row[b]-covariance[b][a]) <= 1e-4*scale) || math.Abs(row[b]) > 1.0001*scale {
				return nil, badinput.Errorf("row %d, column %d of the covariance must equal its mirror, "+
					"and be no larger than the product of the two deviations", a+1, b+1)
			}
			if scale > 0 {
				correlation.SetSym(a, b, row[b]/scale)
			}
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(correlation, true) || eigen.RawValues()[0] < -1e-4 {
		return nil, badinput.Errorf("the covariance is not positive semi-definite")
	}
	for i := range j.Factor {
		j.Factor[i] = float32(eigen.RawQ().At(i/n, i%n) * math.Sqrt(max(eigen.RawValues()[i%n], 0)))
	}
	return j, nil
}

// Validate refuses a jitter that does not suit this many inputs.
func (j *Jitter) Validate(inputs int) error {
	if len(j.Deviations) != inputs || j.Factor != nil && len(j.Factor) != inputs*inputs {
		return badinput.Errorf("the jitter is for %d inputs, and there are %d", len(j.Deviations), inputs)
	}
	if slices.ContainsFunc(j.Deviations, func(d float32) bool { return !(d >= 0 && d <= math.MaxFloat32) }) {
		return badinput.Errorf("a jitter's standard deviations must be finite, and zero or more")
	}
	return nil
}

// Scaled returns the same jitter for inputs that have been multiplied by gains. It keeps nil as nil.
func (j *Jitter) Scaled(gains []float32) *Jitter {
	if j == nil {
		return nil
	}
	scaled := &Jitter{make([]float32, len(gains)), j.Factor}
	kernel.Multiply(scaled.Deviations, j.Deviations, gains)
	return scaled
}

// Draw fills each column of z with one draw. unit is scratch of the same size.
func (j *Jitter) Draw(z, unit mlp.Matrix, key noise.Key) {
	key.Fill(unit.Data[:unit.Rows*unit.Stride])
	if j.Factor != nil {
		kernel.Product(z, kernel.Scalars{Data: j.Factor, Row: len(j.Deviations), Col: 1}, unit)
		unit = z
	}
	for i, deviation := range j.Deviations {
		kernel.Scale(z.Row(i), deviation, unit.Row(i))
	}
}

// Directions returns rows whose outer products sum to the covariance.
func (j *Jitter) Directions() mlp.Matrix {
	n := len(j.Deviations)
	directions, count := kernel.NewMatrix(n, n), 0
	for k := range n {
		row := directions.Row(count)
		row[k] = j.Deviations[k]
		for i := 0; j.Factor != nil && i < n; i++ {
			row[i] = j.Deviations[i] * j.Factor[i*n+k]
		}
		if slices.ContainsFunc(row, func(v float32) bool { return v != 0 }) {
			count++
		}
	}
	return directions.Slice(0, count)
}
