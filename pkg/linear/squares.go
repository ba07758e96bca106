package linear

import (
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
)

// chunkRows is how many rows go into one matrix product.
const chunkRows = 128

// leastSquares fits each output to the rows in which it is active.
//
// Each output then has a Gram matrix of its own. Neighbouring outputs are active in nearly the same
// rows, so only the change from an earlier output's matrix is summed, over the rows where the two differ.
type leastSquares struct {
	mean []float32
	// x and y hold the rows that are not yet in the sums. y is centred, and zero where inactive.
	x, y    mlp.Matrix
	active  [][]bool
	pending int

	product, moments mlp.Matrix
	// gram is over all rows. It and the changes are packed upper triangles, and a nil change is zero.
	gram, outer []float64
	changes     [][]float64
	// lag is how far back an output's neighbour lies: in a map, the length of a side.
	lag int
}

func packedLen(side int) int { return side * (side + 1) / 2 }

func newLeastSquares(m *Model) *leastSquares {
	side, outputs := len(m.Gain)+1, len(m.Mean)
	return &leastSquares{mean: m.Mean, x: kernel.NewMatrix(chunkRows, side), y: kernel.NewMatrix(chunkRows, outputs),
		active:  slices.Collect(slices.Chunk(make([]bool, chunkRows*outputs), outputs)),
		product: kernel.NewMatrix(side, side), moments: kernel.NewMatrix(side, outputs),
		gram: make([]float64, packedLen(side)), outer: make([]float64, packedLen(side)), changes: make([][]float64, outputs)}
}

// add takes standardised inputs that end in a 1.
func (s *leastSquares) add(x, targets []float32) {
	copy(s.x.Row(s.pending), x)
	y, active := s.y.Row(s.pending), s.active[s.pending]
	kernel.Mix(y, 1, targets, -1, s.mean)
	for j, value := range y {
		if active[j] = value == value; !active[j] {
			y[j] = 0
		}
	}
	if s.pending++; s.pending == chunkRows {
		s.flush()
	}
}

func (s *leastSquares) flush() {
	if s.pending == 0 {
		return
	}
	x := s.x.Slice(0, s.pending)
	kernel.AddProduct(s.moments, x.T(), s.y.Slice(0, s.pending))
	kernel.Product(s.product, x.T(), x)
	cell := 0
	for i := range x.Cols {
		for _, value := range s.product.Row(i)[i:] {
			s.gram[cell] += float64(value)
			cell++
		}
	}
	if s.lag == 0 {
		s.lag = bestLag(s.active[:min(s.pending, 16)])
	}
	for row := range s.pending {
		s.addChanges(x.Row(row), s.active[row])
	}
	s.pending = 0
}

// neighbour is the output that output j is compared with, or -1 for one that is always active.
func neighbour(j, lag int) int {
	if j < lag {
		return j - 1
	}
	return j - lag
}

// bestLag is the lag at which outputs least often differ from their neighbours.
func bestLag(rows [][]bool) int {
	const longest = 64
	differences := make([]int, min(longest, len(rows[0])))
	for i := range differences {
		for _, active := range rows {
			for j := 1; j < len(active); j++ {
				if active[j] != active[neighbour(j, i+1)] {
					differences[i]++
				}
			}
		}
	}
	return 1 + slices.Index(differences, slices.Min(differences))
}

func (s *leastSquares) addChanges(x []float32, active []bool) {
	outer, lag := s.outer[:0], s.lag
	for j := 0; j < len(active); j++ {
		const stride = 16
		for j >= lag && j+stride < len(active) && [stride]bool(active[j:]) == [stride]bool(active[j-lag:]) {
			j += stride
		}
		on := active[j]
		if other := neighbour(j, lag); on == (other < 0 || active[other]) {
			continue
		}
		for i := 0; len(outer) < len(s.outer); i++ {
			for _, value := range x[i:] {
				outer = append(outer, float64(x[i])*float64(value))
			}
		}
		if s.changes[j] == nil {
			s.changes[j] = make([]float64, len(outer))
		}
		if on {
			floats.Add(s.changes[j], outer)
		} else {
			floats.Sub(s.changes[j], outer)
		}
	}
}

// solve fills weights, which has a row for each input and then the biases.
func (s *leastSquares) solve(weights mlp.Matrix) {
	s.flush()
	side := s.x.Cols
	grams, solution := make([][]float64, len(s.mean)), make([]float64, side)
	factor := blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: side, Stride: side, Data: make([]float64, side*side)}
	var factored *float64
	solvable := false
	for j, change := range s.changes {
		if grams[j] = s.gram; j > 0 {
			grams[j] = grams[neighbour(j, s.lag)]
		}
		if change != nil {
			grams[j] = floats.AddTo(change, change, grams[j])
		}
		if factored != &grams[j][0] {
			factored, solvable = &grams[j][0], s.factorise(factor.Data, grams[j])
		}
		if solvable {
			for i := range solution {
				solution[i] = float64(s.moments.Row(i)[j])
			}
			blas64.Trsv(blas.Trans, factor, blas64.Vector{N: side, Inc: 1, Data: solution})
			blas64.Trsv(blas.NoTrans, factor, blas64.Vector{N: side, Inc: 1, Data: solution})
			for i, weight := range solution {
				weights.Row(i)[j] = float32(weight)
			}
		}
		weights.Row(side - 1)[j] += s.mean[j]
	}
}

// factorise adds a ridge that tells only where inputs are tied to each other, or rows are as few as inputs.
func (s *leastSquares) factorise(dst, gram []float64) bool {
	side, rows, allRows := s.x.Cols, gram[len(gram)-1], s.gram[len(gram)-1]
	if rows == 0 {
		return false
	}
	scarcity := float64(side) / rows
	for i := range side {
		gram = gram[copy(dst[i*side+i:(i+1)*side], gram):]
		dst[i*side+i] += float64(1e-6*allRows) + float64(scarcity*scarcity)
	}
	_, ok := lapack64.Potrf(blas64.Symmetric{Uplo: blas.Upper, N: side, Stride: side, Data: dst})
	return ok
}
