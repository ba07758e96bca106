package objective

import (
	"math"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/work"
)

// A compass starts afresh after this many directions, or once they fill this many floats.
const maxDirections, maxRemembered = 128, 1 << 22

// compass deals out random directions to probe along, those in which faults cost the most first.
// They are conjugate in the twin, so a step along one does not spoil the steps along the others.
type compass struct {
	// curved holds each direction times the twin's Gauss-Newton matrix.
	directions, curved [][]float32
}

// next returns a direction along which a step of 1 moves the twin's outputs by about 1, or nil if none does.
func (c *compass) next(t *twin, key noise.Key) []float32 {
	if len(c.directions) >= min(maxDirections, max(maxRemembered/len(t.weights), probes)) {
		*c = compass{}
	}
	direction := work.Floats(len(t.weights))
	key.Fill(direction)
	direction = t.likely(direction)
	// Each turn of the power method leans it further toward what matters.
	const turns = 3
	for turn := 0; ; turn++ {
		curved := t.curve(direction)
		whole := dot(direction, curved)
		for i, earlier := range c.directions {
			overlap := float32(dot(direction, c.curved[i]))
			kernel.Mix(direction, 1, direction, -overlap, earlier)
			kernel.Mix(curved, 1, curved, -overlap, c.curved[i])
		}
		left := dot(direction, curved)
		if !(left > 1e-4*whole && left > 1e-30) {
			if len(c.directions) == 0 {
				return nil
			}
			*c = compass{}
			return c.next(t, key)
		}
		kernel.Scale(curved, float32(1/math.Sqrt(left)), curved)
		if turn == turns {
			kernel.Scale(direction, float32(1/math.Sqrt(left)), direction)
			c.directions, c.curved = append(c.directions, direction), append(c.curved, curved)
			return direction
		}
		direction = t.likely(curved)
	}
}
