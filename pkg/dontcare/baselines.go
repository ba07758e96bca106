package dontcare

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
)

// Fill gives every inactive target one value.
func Fill(data dataset.Source, value float32) dataset.Source {
	return dataset.Retarget(data, func(_, y []float32) {
		for cell, target := range y {
			if !energy.Active(target) {
				y[cell] = value
			}
		}
	})
}

// Smear gives every inactive target the deepest active value above it, in columns of this many cells.
func Smear(data dataset.Source, depths int) dataset.Source {
	return dataset.Retarget(data, func(_, y []float32) { smear(y, depths) })
}

func smear(y []float32, depths int) {
	for column := range slices.Chunk(y, depths) {
		for k := 1; k < depths; k++ {
			if !energy.Active(column[k]) {
				column[k] = column[k-1]
			}
		}
	}
}

// floorCells keeps only the active targets that lie straight above an inactive one.
func floorCells(y dataset.Matrix, depths int) dataset.Matrix {
	kept := dataset.Matrix{Rows: y.Rows, Cols: y.Cols, Data: slices.Clone(y.Data)}
	for column := range slices.Chunk(kept.Data, depths) {
		for k := range column {
			if k == depths-1 || energy.Active(column[k+1]) {
				column[k] = float32(math.NaN())
			}
		}
	}
	return kept
}

// gate sends a pattern to the expert whose patterns have the most alike active sets. It holds each
// expert's mean outline.
type gate [][]float64

// outlines counts the active cells in each column of each pattern: the don't-care input, and nothing of the targets' values.
func outlines(y dataset.Matrix, depths int) [][]float64 {
	all := make([][]float64, y.Rows)
	for i := range all {
		for column := range slices.Chunk(y.Row(i), depths) {
			all[i] = append(all[i], float64(energy.CountActive(column)))
		}
	}
	return all
}

// newGate clusters outlines by k-means, from equal groups in order of size. Groups that empty are dropped.
func newGate(outlines [][]float64, experts int) gate {
	sizes, order := make([]float64, len(outlines)), make([]int, len(outlines))
	for i, outline := range outlines {
		sizes[i] = floats.Sum(outline)
	}
	floats.ArgsortStable(sizes, order)
	groups := slices.Collect(slices.Chunk(order, (len(order)+experts-1)/experts))
	const passes = 20
	var g gate
	for range passes {
		g = nil
		for _, rows := range groups {
			if len(rows) == 0 {
				continue
			}
			mean := make([]float64, len(outlines[0]))
			for _, row := range rows {
				floats.Add(mean, outlines[row])
			}
			floats.Scale(1/float64(len(rows)), mean)
			g = append(g, mean)
		}
		groups = g.route(outlines)
	}
	var used gate
	for expert, rows := range groups {
		if len(rows) > 0 {
			used = append(used, g[expert])
		}
	}
	return used
}

// route returns the rows that go to each expert.
func (g gate) route(outlines [][]float64) [][]int {
	groups, distances := make([][]int, len(g)), make([]float64, len(g))
	for row, outline := range outlines {
		for expert, mean := range g {
			distances[expert] = floats.Distance(outline, mean, 2)
		}
		nearest := floats.MinIdx(distances)
		groups[nearest] = append(groups[nearest], row)
	}
	return groups
}
