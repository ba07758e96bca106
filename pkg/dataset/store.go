package dataset

import (
	"fmt"
	"unsafe"

	"example.com/sounder/pkg/internal/scratch"
)

// maxHeldBytes is how much of a file's numbers is kept in memory. It is a variable for tests.
var maxHeldBytes = 128 << 20

// store keeps batches to be read again: the first in memory, and the rest in a temporary file.
type store struct {
	held      [][2]Matrix
	heldBytes int
	// spilled holds the shapes of the batches in the file.
	spilled [][2]Matrix
	file    *scratch.File
}

func (s *store) add(x, y Matrix) (err error) {
	if size := 4 * (len(x.Data) + len(y.Data)); s.file == nil && s.heldBytes+size <= maxHeldBytes {
		s.held, s.heldBytes = append(s.held, [2]Matrix{x, y}), s.heldBytes+size
		return nil
	}
	if s.file == nil {
		s.file, err = scratch.New("")
	}
	for _, m := range []*Matrix{&x, &y} {
		if err == nil {
			_, err = s.file.Write(bytesOf(m.Data))
		}
		m.Data = nil
	}
	if err != nil {
		return fmt.Errorf("cannot keep the rows in a temporary file (TMPDIR chooses where): %w", err)
	}
	s.spilled = append(s.spilled, [2]Matrix{x, y})
	return nil
}

func (s *store) scan(visit func(x, y Matrix) error) error {
	for _, pair := range s.held {
		if err := visit(pair[0], pair[1]); err != nil {
			return err
		}
	}
	var buffer []float32
	var offset int64
	for _, pair := range s.spilled {
		x, y := pair[0], pair[1]
		size := x.Rows * (x.Cols + y.Cols)
		if size > len(buffer) {
			buffer = make([]float32, size)
		}
		n, err := s.file.ReadAt(bytesOf(buffer[:size]), offset)
		if err != nil {
			return fmt.Errorf("cannot read back the temporary file of rows: %w", err)
		}
		offset += int64(n)
		x.Data, y.Data = buffer[:x.Rows*x.Cols], buffer[x.Rows*x.Cols:size]
		if err := visit(x, y); err != nil {
			return err
		}
	}
	return nil
}

func (s *store) close() error {
	if s.file == nil {
		return nil
	}
	return s.file.Close()
}

// bytesOf views numbers in this machine's byte order, which is safe since only this process reads them back.
func bytesOf(values []float32) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values))
}
