package kernel

import (
	"testing"
	"time"
)

// BenchmarkProducts times the sonar network's products against the core's multiply-add peak.
func BenchmarkProducts(b *testing.B) {
	const repeats = 20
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
				// The two take turns, since the core's speed drifts.
				var inProducts, atPeak time.Duration
				var peakWork int
				for b.Loop() {
					start := time.Now()
					for range repeats {
						Fused(out, weights.T(), in, fusion)
					}
					middle := time.Now()
					peakWork += Peak(1 << 16)
					inProducts, atPeak = inProducts+middle.Sub(start), atPeak+time.Since(middle)
				}
				rate := float64(b.N*repeats*shape.rows*shape.depth*shape.cols) / inProducts.Seconds()
				peak := float64(peakWork) / atPeak.Seconds()
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(rate/1e9, "GMAC/s")
				b.ReportMetric(100*rate/peak, "%peak")
			})
		}
	}
}
