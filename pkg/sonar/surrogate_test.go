package sonar

import (
	"testing"
	"time"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/train"
)

// BenchmarkSurrogate alternates the simulator and a network of the demo's size on the same scenes, on one core.
// The network's time covers scaling and the blanking of cells below the floor, and does not depend on how well it is trained.
func BenchmarkSurrogate(b *testing.B) {
	const scenes, repeats = 128, 500
	set, err := Job{Scenes: Random(1, scenes)}.Set(b.Context())
	if err != nil {
		b.Fatal(err)
	}
	m, err := train.Train(b.Context(), set, train.Options{Hidden: []int{40, 50, 50}, Rounds: 20, Active: FloorRule()})
	if err != nil {
		b.Fatal(err)
	}
	predictor, maps := m.Predictor(), dataset.NewMatrix(scenes, Cells)
	var simulating, predicting time.Duration
	for b.Loop() {
		began := time.Now()
		if _, err := simulateBatch(set.X); err != nil {
			b.Fatal(err)
		}
		simulating, began = simulating+time.Since(began), time.Now()
		for range repeats {
			predictor.Predict(set.X, maps)
		}
		predicting += time.Since(began) / repeats
	}
	count := float64(b.N * scenes)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(1e3*simulating.Seconds()/count, "simulator-ms/map")
	b.ReportMetric(1e6*predicting.Seconds()/count, "network-µs/map")
	b.ReportMetric(simulating.Seconds()/predicting.Seconds(), "ratio")
}
