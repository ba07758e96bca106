package train_test

import (
	"context"
	"fmt"
	"log"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/score"
	"example.com/sounder/pkg/train"
)

func Example() {
	data, err := dataset.Open("../../examples/beam.csv", dataset.Options{})
	if err != nil {
		log.Fatal(err)
	}
	model, err := train.Train(context.Background(), data, train.Options{Effort: train.Quick})
	if err != nil {
		log.Fatal(err)
	}
	scores, err := score.Of(model, data)
	if err != nil {
		log.Fatal(err)
	}
	data.Close()
	fmt.Println(scores.Rows, "deflections, to within 0.2 mm:", scores.RMS < 0.2)
	// Output: 600 deflections, to within 0.2 mm: true
}
