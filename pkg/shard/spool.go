package shard

import (
	"fmt"
	"sync/atomic"

	"example.com/sounder/pkg/internal/scratch"
)

// Spool is a temporary file for blocks that are too many to keep in memory.
type Spool struct {
	file *scratch.File
	used atomic.Int64
}

// NewSpool makes the file in dir, or in the system's temporary directory if dir is empty.
func NewSpool(dir string) (*Spool, error) {
	file, err := scratch.New(dir)
	if err != nil {
		return nil, fmt.Errorf("spooling the training data: %w", err)
	}
	return &Spool{file: file}, nil
}

// Close deletes the file, and with it every set that was built there.
func (s *Spool) Close() error { return s.file.Close() }

func (s *Spool) reserve(blocks, blockLen int) spooled {
	size := 4 * int64(blocks) * int64(blockLen)
	return spooled{s.file, s.used.Add(size) - size, blocks, blockLen}
}

type spooled struct {
	file             *scratch.File
	start            int64
	blocks, blockLen int
}

func (s spooled) Len() int { return s.blocks }

func (s spooled) Block(i int, scratch Block) (Block, error) {
	return scratch[:s.blockLen], s.read(i*s.blockLen, scratch[:s.blockLen])
}

func (s spooled) read(offset int, floats []float32) error {
	if _, err := s.file.ReadAt(Bytes(floats), s.start+4*int64(offset)); err != nil {
		return fmt.Errorf("reading the spooled training data: %w", err)
	}
	return nil
}

func (s spooled) write(offset int, floats []float32) error {
	if _, err := s.file.WriteAt(Bytes(floats), s.start+4*int64(offset)); err != nil {
		return fmt.Errorf("spooling the training data: %w", err)
	}
	return nil
}
