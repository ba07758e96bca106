package energy_test

import (
	"context"
	"fmt"
	"log"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/train"
)

// cautious makes predicting too little cost nine times as much as predicting too much.
type cautious struct{}

func (cautious) Energy(outputs, targets []float32) (total float32) {
	for i, target := range targets {
		if energy.Active(target) {
			total += max(9*(target-outputs[i]), outputs[i]-target)
		}
	}
	return total
}

var cautiousLoss = energy.Register("cautious", cautious{})

func ExampleRegister() {
	x, y := dataset.NewMatrix(200, 1), dataset.NewMatrix(200, 1)
	for i := range y.Data {
		x.Data[i], y.Data[i] = float32(i%2), float32(i)
	}
	m, err := train.Train(context.Background(), dataset.NewSet(x, y), train.Options{Loss: cautiousLoss, Hidden: []int{}, Rounds: 300})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("about %.0f0 of the 200 targets lie below the prediction\n", m.Predict(x).Data[1]/10)
	// Output: about 180 of the 200 targets lie below the prediction
}
