package shard

import (
	"errors"
	"math"
	"slices"

	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/noise"
)

// Builder shuffles patterns into blocks as they arrive.
//
// A pattern is first put down as a row of its block, and the block is turned once it is full.
type Builder struct {
	layout  Layout
	store   store
	places  []int
	added   int
	pattern []float32
}

// store is where blocks are built.
type store interface {
	// put takes the pattern for a place.
	put(place int, pattern []float32) error
	// finish passes every block to turn, with its patterns in their places.
	finish(turn func(memory)) (Set, error)
}

// NewBuilder prepares for exactly this many patterns. With a spool, the blocks live in it
// and not in memory.
func NewBuilder(layout Layout, patterns int, key noise.Key, spool *Spool) *Builder {
	random := key.Stream()
	b := &Builder{layout: layout, places: random.Perm(patterns), pattern: make([]float32, layout.Len()/Rows)}
	blocks := (patterns + Rows - 1) / Rows
	if spool != nil {
		b.store = newSorter(spool.reserve(blocks, layout.Len()))
	} else {
		b.store = memory{kernel.Floats(blocks * layout.Len()), layout.Len()}
	}
	return b
}

var errCount = errors.New("the number of rows changed while the data was being read")

// Add takes the next pattern, in the network's units, and its number of active targets.
func (b *Builder) Add(inputs, targets []float32, weight float32, active int) error {
	if b.added++; b.added > len(b.places) {
		return errCount
	}
	return b.put(b.places[b.added-1], inputs, targets, weight, active)
}

func (b *Builder) put(place int, inputs, targets []float32, weight float32, active int) error {
	width := len(b.pattern)
	copy(b.pattern, inputs)
	copy(b.pattern[b.layout.Inputs:], targets)
	b.pattern[width-2], b.pattern[width-1] = weight, weight*float32(active)
	return b.store.put(place, b.pattern)
}

// Finish returns the blocks, once every pattern has been added.
func (b *Builder) Finish() (Set, error) {
	if b.added != len(b.places) {
		return nil, errCount
	}
	inputs, targets := make([]float32, b.layout.Inputs), make([]float32, b.layout.Outputs)
	for i := range targets {
		targets[i] = float32(math.NaN())
	}
	for place := len(b.places); place%Rows != 0; place++ {
		if err := b.put(place, inputs, targets, 0, 0); err != nil {
			return nil, err
		}
	}
	width := len(b.pattern)
	turned := kernel.NewMatrix(width, Rows)
	return b.store.finish(func(blocks memory) {
		for block := range slices.Chunk(blocks.floats, blocks.blockLen) {
			kernel.Transpose(turned, kernel.Matrix{Data: block, Rows: Rows, Cols: width, Stride: width})
			copy(block, turned.Data)
		}
	})
}

type memory struct {
	floats   []float32
	blockLen int
}

func (m memory) Len() int { return len(m.floats) / m.blockLen }

func (m memory) Block(i int, _ Block) (Block, error) {
	return m.floats[i*m.blockLen:][:m.blockLen], nil
}

func (m memory) put(place int, pattern []float32) error {
	copy(m.floats[place*len(pattern):], pattern)
	return nil
}

func (m memory) finish(turn func(memory)) (Set, error) {
	turn(m)
	return m, nil
}
