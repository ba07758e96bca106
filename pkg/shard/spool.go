package shard

import (
	"errors"
	"fmt"
	"os"
	"sync/atomic"
)

// Spool is a temporary file for blocks that are too many to keep in memory.
type Spool struct {
	file     *os.File
	used     atomic.Int64
	unlinked bool
}

// NewSpool makes the file in dir, or in the system's temporary directory if dir is empty.
func NewSpool(dir string) (*Spool, error) {
	file, err := os.CreateTemp(dir, "blocks-")
	if err != nil {
		return nil, fmt.Errorf("spooling the training data: %w", err)
	}
	// Unlinked now, it cannot outlive a killed process. Windows allows that only after Close.
	return &Spool{file: file, unlinked: os.Remove(file.Name()) == nil}, nil
}

// Close deletes the file, and with it every set that was built there.
func (s *Spool) Close() error {
	err := s.file.Close()
	if !s.unlinked {
		err = errors.Join(err, os.Remove(s.file.Name()))
	}
	return err
}

func (s *Spool) reserve(blocks, blockLen int) spooled {
	size := 4 * int64(blocks) * int64(blockLen)
	return spooled{s.file, s.used.Add(size) - size, blocks, blockLen}
}

type spooled struct {
	file             *os.File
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
