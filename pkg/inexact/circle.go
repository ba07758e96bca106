package inexact

import (
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/train"
)

// Circle is the task of telling the inside of the unit circle from the rest of the square [-2, 2]^2,
// with a 2-8-1 sigmoid network.
func Circle() Task {
	return Task{Name: "circle", Unit: "% of the square misclassified", Train: circlePoints(1, 1024), Test: circlePoints(2, 40_000),
		Options: train.Options{Hidden: []int{8}, Activation: mlp.Sigmoid}, Clean: true}
}

func circlePoints(key noise.Key, count int) *dataset.Set {
	set, random := dataset.NewSet(dataset.NewMatrix(count, 2), dataset.NewMatrix(count, 1)), key.Stream()
	set.Columns.Targets[0].Levels = []string{"outside", "inside"}
	for i := range count {
		x, y := float32(4*random.Float64()-2), float32(4*random.Float64()-2)
		if copy(set.X.Row(i), []float32{x, y}); float32(x*x)+float32(y*y) < 1 {
			set.Y.Data[i] = 1
		}
	}
	return set
}
