package kernel

import (
	"testing"
	"time"
)

// BenchmarkProducts times the sonar network's products against the core's multiply-add peak.
func BenchmarkProducts(b *testing.B) {
	defer Use(Current())
	for _, path := range Paths()[1:] {
		Use(path)
		for _, shape := range []struct {
			name              string
			rows, depth, cols int
			then              *Activation
		}{{"readout", 1500, 50, Panel, nil}, {"hidden", 50, 50, Panel, nil}, {"hidden+silu", 50, 50, Panel, SiLU}} {
			b.Run(string(path)+"/"+shape.name, func(b *testing.B) {
				weights, in := NewMatrix(shape.depth+1, shape.rows), NewMatrix(shape.depth, shape.cols)
				Noise(weights.Data, 1)
				Noise(in.Data, 2)
				out := NewMatrix(shape.rows, shape.cols)
				fusion := &Fusion{Bias: Scalars{weights.Row(shape.depth), 1, 0}, Then: shape.then}
				for b.Loop() {
					Fused(out, weights.T(), in, fusion)
				}
				rate := float64(b.N*shape.rows*shape.depth*shape.cols) / b.Elapsed().Seconds()
				start := time.Now()
				peak := float64(Peak(1<<24)) / time.Since(start).Seconds()
				b.ReportMetric(rate/1e9, "GMAC/s")
				b.ReportMetric(100*rate/peak, "%peak")
			})
		}
	}
}
