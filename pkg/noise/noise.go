// Package noise derives every random number of a run from its seed, so that any machine can
// rebuild any of them, bit for bit, without being told.
package noise

import (
	"math"

	"example.com/sounder/pkg/internal/kernel"
)

// Key names a sequence of random numbers.
type Key uint64

// For derives the key of one purpose, such as "probes".
func (k Key) For(purpose string) Key {
	for i := range len(purpose) {
		k = k.At(int(purpose[i]))
	}
	return k
}

// At derives the key of item i, such as a round or a lane.
func (k Key) At(i int) Key {
	s := Stream(k) ^ Stream(scramble(uint64(i)+golden))
	return Key(s.Uint64())
}

// Fill sets dst to bell-shaped numbers of mean 0 and variance 1, on the vector kernels.
// Their tails end at 3.46, so use Stream.Normal where the tails matter.
func (k Key) Fill(dst []float32) { kernel.Noise(dst, uint64(k)) }

// Stream returns the key's numbers one at a time.
func (k Key) Stream() Stream { return Stream(k) }

// Stream is a SplitMix64 generator. It is a plain value, so that a round need not allocate.
type Stream uint64

const golden = 0x9e3779b97f4a7c15

func scramble(z uint64) uint64 {
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Uint64 makes a *Stream a source for math/rand/v2 and gonum.
func (s *Stream) Uint64() uint64 {
	*s += golden
	return scramble(uint64(*s))
}

// IntN returns a number in [0, n), for n below 2^32.
func (s *Stream) IntN(n int) int { return int(s.Uint64() >> 32 * uint64(n) >> 32) }

// Float64 returns a number in [0, 1).
func (s *Stream) Float64() float64 { return float64(float64(s.Uint64()>>11) / (1 << 53)) }

// Sign returns 1 or -1.
func (s *Stream) Sign() float32 { return float32(2*s.IntN(2) - 1) }

// Shuffle puts items in a random order.
func (s *Stream) Shuffle(items []int) {
	for i := len(items) - 1; i > 0; i-- {
		j := s.IntN(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}

// Perm returns the numbers below n in a random order.
func (s *Stream) Perm(n int) []int {
	items := make([]int, n)
	for i := range items {
		items[i] = i
	}
	s.Shuffle(items)
	return items
}

// Normal returns a standard normal number, by the polar method. That of math/rand differs
// between processors.
func (s *Stream) Normal() float64 {
	for {
		u, v := float64(2*s.Float64())-1, float64(2*s.Float64())-1
		if r := float64(u*u) + float64(v*v); r > 0 && r < 1 {
			return float64(u * math.Sqrt(-2*kernel.Log(r)/r))
		}
	}
}
