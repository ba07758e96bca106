package kernel

const (
	noiseStep uint32 = 0x9e3779b1
	// noiseUnit is one over the standard deviation of the sum of four random bytes.
	noiseUnit = 1 / 147.80054
)

// Noise fills dst with bell-shaped numbers of mean 0 and variance 1, within ±3.46.
// Element i depends only on key and i.
func Noise(dst []float32, key uint64) {
	start, salt := uint32(key), uint32(key>>32)
	n := vectored(len(dst))
	if n > 0 {
		var counters [Group]uint32
		for i := range counters {
			counters[i] = start + uint32(i)*noiseStep
		}
		noiseX86(&dst[0], &counters[0], n, counters[Group-1]+noiseStep-start, salt, noiseUnit)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = noiseAt(start+uint32(i)*noiseStep, salt)
	}
}

// noiseAt sums the bytes of a hash of its counter.
func noiseAt(h, salt uint32) float32 {
	h = (h ^ h>>16 ^ salt) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	h ^= h >> 16
	h = h&0x00ff00ff + h>>8&0x00ff00ff
	return float32(int32(h&0xffff+h>>16)-510) * noiseUnit
}
