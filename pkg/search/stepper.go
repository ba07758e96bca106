package search

import (
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/work"
)

// maxTile bounds each side of the weights that share bases, so that the cost of a step grows
// with the number of weights and no faster, and so that threads can share a wide layer.
const maxTile = 128

// stepper turns the credits of one tile of weights into a direction: momentum, normalised in the
// eigenbases of the tile's running row and column moments (SOAP, Vyas et al. 2024).
type stepper struct {
	layer, row, col int
	// The read-out has no column side: its outputs are each normalised alone.
	rows, cols *side
	// mean and square are kept in the eigenbases.
	mean, square        mlp.Matrix
	turned, half, plain mlp.Matrix
	transposed          mlp.Matrix
}

type side struct {
	*eigenbasis
	moment mlp.Matrix
}

func newSide(n int) *side {
	return &side{newEigenbasis(kernel.NewMatrix(n, n)), kernel.NewMatrix(n, n)}
}

func newSteppers(shape *mlp.Shape) []*stepper {
	var steppers []*stepper
	for layer := range shape.Layers() {
		in, out := shape.Fan(layer)
		height, width := evenTile(in+1, 1), evenTile(out, kernel.Group)
		if layer == len(shape.Hidden) {
			width = work.OutputChunk
		}
		for row := 0; row <= in; row += height {
			for col := 0; col < out; col += width {
				rows, cols := min(height, in+1-row), min(width, out-col)
				s := &stepper{layer: layer, row: row, col: col, rows: newSide(rows), transposed: kernel.NewMatrix(cols, rows)}
				if layer < len(shape.Hidden) {
					s.cols = newSide(cols)
				}
				for _, m := range []*mlp.Matrix{&s.mean, &s.square, &s.turned, &s.half, &s.plain} {
					*m = kernel.NewMatrix(rows, cols)
				}
				steppers = append(steppers, s)
			}
		}
	}
	return steppers
}

// evenTile is the side, a multiple of unit, that cuts n into the fewest near-equal tiles.
func evenTile(n, unit int) int {
	tiles := (n + maxTile - 1) / maxTile
	return (n + tiles*unit - 1) / (tiles * unit) * unit
}

// tile returns this stepper's part of a vector laid out like the weights.
func (s *stepper) tile(shape *mlp.Shape, weights []float32) mlp.Matrix {
	return shape.Layer(weights, s.layer).Slice(s.row, s.mean.Rows).Columns(s.col, s.mean.Cols)
}

func (s *stepper) direction(credits mlp.Matrix, visit int, moments kernel.Moments) mlp.Matrix {
	// The read-out's moment sums over many outputs, so it is sooner known.
	rarity := 1
	if s.cols == nil && credits.Cols > credits.Rows {
		rarity = 2
	}
	if due(visit, rarity) {
		s.observe(credits)
	}
	// Late in a long fit the moments have settled.
	if due(visit, rarity*max(5, s.mean.Rows/10)*min(1+visit/600, 3)) {
		s.unturn(s.plain, s.mean)
		s.rows.follow(s.rows.moment)
		if s.cols != nil {
			s.cols.follow(s.cols.moment)
		}
		s.turn(s.mean, s.plain)
	}
	s.turn(s.turned, credits)
	kernel.Normalise(s.turned.Data, s.mean.Data, s.square.Data, moments)
	s.unturn(s.plain, s.turned)
	return s.plain
}

// due holds at every interval, and more often at first, when a basis is far off.
func due(visit, interval int) bool { return visit%interval == 0 || visit < 4 }

func (s *stepper) observe(credits mlp.Matrix) {
	kernel.Transpose(s.transposed, credits)
	kernel.Scale(s.rows.moment.Data, squareKeep, s.rows.moment.Data)
	kernel.AddProduct(s.rows.moment, credits.Plain(), s.transposed)
	if s.cols != nil {
		kernel.Scale(s.cols.moment.Data, squareKeep, s.cols.moment.Data)
		kernel.AddProduct(s.cols.moment, credits.T(), credits)
	}
}

func (s *stepper) turn(dst, src mlp.Matrix) {
	if s.cols != nil {
		kernel.Product(s.half, src.Plain(), s.cols.columns)
		src = s.half
	}
	kernel.Product(dst, s.rows.axes.Plain(), src)
}

func (s *stepper) unturn(dst, src mlp.Matrix) {
	if s.cols != nil {
		kernel.Product(s.half, src.Plain(), s.cols.axes)
		src = s.half
	}
	kernel.Product(dst, s.rows.columns.Plain(), src)
}

func (s *stepper) memory() [][]float32 {
	memory := [][]float32{s.mean.Data, s.square.Data}
	for _, side := range []*side{s.rows, s.cols} {
		if side != nil {
			memory = append(memory, side.axes.Data, side.columns.Data, side.moment.Data)
		}
	}
	return memory
}
