package search

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/internal/reference"
	"example.com/sounder/pkg/noise"
)

func TestEigenbasisAgreesWithASolverAndStaysOrthonormal(t *testing.T) {
	const n = 37
	for _, rank := range []int{1, 5, n} {
		factors, moment, exact := kernel.NewMatrix(rank, n), kernel.NewMatrix(n, n), mat.NewSymDense(n, nil)
		for k := range rank {
			noise.Key(k).Fill(factors.Row(k))
			kernel.Scale(factors.Row(k), float32(math.Pow(0.6, float64(k))), factors.Row(k))
			exact.SymRankOne(exact, 1, mat.NewVecDense(n, reference.Widen(factors.Row(k))))
		}
		kernel.Product(moment, factors.T(), factors)
		basis := newEigenbasis(kernel.NewMatrix(n, n))
		for range 40 {
			basis.follow(moment)
		}
		var solver mat.EigenSym
		solver.Factorize(exact, false)
		values := solver.Values(nil)
		slices.Reverse(values)
		for i := range n {
			if got := dot(basis.stretched.Row(i), basis.axes.Row(i)); math.Abs(got-values[i]) > 1e-4*values[0] {
				t.Errorf("rank %d: eigenvalue %d is %v, want %v", rank, i, got, values[i])
			}
			for j := range i + 1 {
				if got := dot(basis.axes.Row(i), basis.axes.Row(j)); math.Abs(got-float64((j+1)/(i+1))) > 1e-4 {
					t.Errorf("rank %d: axes %d and %d have the product %v", rank, i, j, got)
				}
			}
		}
	}
}
