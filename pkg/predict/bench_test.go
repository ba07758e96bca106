package predict

import (
	"fmt"
	"os"
	"testing"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/model"
)

// BenchmarkPredictor runs the model in SOUNDER_BENCH_MODEL on one core, for scripts/bench/predict.py.
func BenchmarkPredictor(b *testing.B) {
	path := os.Getenv("SOUNDER_BENCH_MODEL")
	if path == "" {
		b.Skip("SOUNDER_BENCH_MODEL is not set")
	}
	m, err := model.Load(path)
	if err != nil {
		b.Fatal(err)
	}
	for _, rows := range []int{1, 1000} {
		x, y, predictor := dataset.NewMatrix(rows, len(m.Lowest)), dataset.NewMatrix(rows, len(m.Seen)), m.Predictor()
		for i := range x.Data {
			x.Data[i] = (m.Lowest[i%x.Cols] + m.Highest[i%x.Cols]) / 2
		}
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			for b.Loop() {
				predictor.Predict(x, y)
			}
		})
	}
}
