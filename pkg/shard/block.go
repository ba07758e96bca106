// Package shard holds training data as shuffled, immutable blocks of 16 patterns, which are the
// unit in which rows are drawn, sent and cached.
package shard

import (
	"encoding/binary"
	"unsafe"

	"github.com/cespare/xxhash/v2"

	"example.com/sounder/pkg/internal/kernel"
)

// Rows is the number of patterns in a block. A short block is filled with patterns of no weight.
const Rows = kernel.Group

// Layout gives the widths of a block's patterns.
type Layout struct{ Inputs, Outputs int }

// Len is the number of floats in a block.
func (l Layout) Len() int { return (l.Inputs + l.Outputs + 2) * Rows }

// Block holds a row of 16 floats for each input, then for each target, then for the patterns'
// weights and their masses. All are in the network's units, and a NaN target is "don't care".
type Block []float32

// Targets returns the rows of the targets, from output first on.
func (l Layout) Targets(b Block, first int) []float32 {
	return b[(l.Inputs+first)*Rows : (l.Inputs+l.Outputs)*Rows]
}

// Weights returns what each pattern's energy is multiplied by.
func (b Block) Weights() *kernel.PerColumn { return (*kernel.PerColumn)(b[len(b)-2*Rows:]) }

// Masses returns each pattern's weight times its number of active targets.
func (b Block) Masses() *kernel.PerColumn { return (*kernel.PerColumn)(b[len(b)-Rows:]) }

// ID names a block by its contents.
type ID [16]byte

// ID hashes the block. It need only withstand accidents, and SHA-256 would take as long as sending the block.
func (b Block) ID() (id ID) {
	for half := range 2 {
		hash := xxhash.NewWithSeed(uint64(half))
		_, _ = hash.Write(Bytes(b))
		binary.LittleEndian.PutUint64(id[8*half:], hash.Sum64())
	}
	return id
}

// Bytes views floats as their bytes, which are little-endian on every supported processor.
func Bytes(floats []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(floats))), 4*len(floats))
}

// Set is a list of blocks that never changes. It is safe for concurrent use.
type Set interface {
	Len() int
	// Block returns block i, which must not be changed. It may use scratch, of Layout.Len floats.
	Block(i int, scratch Block) (Block, error)
}

// Join returns the blocks of a followed by those of b.
func Join(a, b Set) Set { return joined{a, b, a.Len()} }

type joined struct {
	a, b  Set
	split int
}

func (j joined) Len() int { return j.split + j.b.Len() }

func (j joined) Block(i int, scratch Block) (Block, error) {
	if i < j.split {
		return j.a.Block(i, scratch)
	}
	return j.b.Block(i-j.split, scratch)
}
