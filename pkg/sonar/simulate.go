package sonar

import (
	"math"
	"sync"
)

// The fan's settings were chosen on the first 40 of the 100 reference scenes.
const (
	aperture = math.Pi / 3
	fanRays  = 100
	// fanWarp crowds the fan towards the horizontal, where rays carry far.
	fanWarp = 3
	// A tube between two rays is halved, up to maxSplits times, while its doubt exceeds tolerableDoubt.
	maxSplits      = 6
	tolerableDoubt = 0.08
)

type simulation struct {
	sea   sea
	field field
	fan   [fanRays]path
	// middles holds the ray that splits a tube at each level.
	middles [maxSplits]path
}

var simulations = sync.Pool{New: func() any { return new(simulation) }}

// Simulate fills loss, of length Cells, with the transmission loss in dB re 1 m, and NaN below the floor.
// It traces a coarse fan of rays, then adds rays wherever the map that the fan gives is in doubt.
func Simulate(s *Scene, loss []float32) error {
	if err := s.Validate(); err != nil {
		return err
	}
	m := simulations.Get().(*simulation)
	defer simulations.Put(m)
	m.sea, m.field = newSea(s), newField(s)

	for i := range m.fan {
		position := 2*float64(i)/(fanRays-1) - 1
		m.sea.trace(aperture*math.Sinh(fanWarp*position)/math.Sinh(fanWarp), &m.fan[i])
	}
	for i := range fanRays - 1 {
		m.field.addTube(&m.fan[i], &m.fan[i+1], 1)
	}
	m.field.weighCells()
	for i := range fanRays - 1 {
		if a, b := &m.fan[i], &m.fan[i+1]; m.field.doubt(a, b) > tolerableDoubt {
			m.field.addTube(a, b, -1)
			m.split(a, b, 0)
		}
	}
	m.field.writeLoss(loss, m.sea.absorption)
	return nil
}

// split adds the tube between a and b to the field as two or more thinner ones.
func (m *simulation) split(a, b *path, level int) {
	middle := &m.middles[level]
	m.sea.trace((a.angle+b.angle)/2, middle)
	for _, side := range [...]*path{a, b} {
		if level+1 < maxSplits && m.field.doubt(side, middle) > tolerableDoubt {
			m.split(side, middle, level+1)
		} else {
			m.field.addTube(side, middle, 1)
		}
	}
}
