package npy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
)

const (
	// chunkBytes keeps raw bytes in cache between reading and conversion.
	chunkBytes = 128 << 10
	// maxFortranBytes limits arrays stored by column, which must be held whole to be read by row.
	maxFortranBytes = 4 << 30
)

// Reader gives an array's numbers in row-major order, whatever their type and order in the file.
type Reader struct {
	header
	source io.Reader
	// unread counts the numbers still to come.
	unread int
	raw    []byte
	// byColumn holds a Fortran-ordered array, and columnStarts says where each column begins in it.
	byColumn     []byte
	columnStarts []int
}

// NewReader reads an array's header.
func NewReader(source io.Reader) (*Reader, error) {
	h, err := readHeader(source)
	if err != nil {
		return nil, err
	}
	r := &Reader{header: h, source: source, unread: h.Rows() * h.Cols()}
	if h.fortran && r.unread*h.element.size > maxFortranBytes {
		return nil, fmt.Errorf("the array is in Fortran order and over the limit of %d GB for that: save numpy.ascontiguousarray of it", maxFortranBytes>>30)
	}
	return r, nil
}

// Read fills dst with the array's next numbers, of which there must be enough.
func Read[F float32 | float64](r *Reader, dst []F) error {
	if r.raw == nil {
		r.raw = make([]byte, min(chunkBytes, r.unread*r.element.size))
	}
	for len(dst) > 0 {
		count := min(len(dst), chunkBytes/r.element.size)
		raw := r.raw[:count*r.element.size]
		if err := r.nextBytes(raw); err != nil {
			return err
		}
		decode(dst[:count], raw, r.element)
		dst = dst[count:]
		r.unread -= count
	}
	if r.unread > 0 {
		return nil
	}
	// Archives compare their checksum only on a read past the end.
	if _, err := r.source.Read(make([]byte, 1)); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func (r *Reader) nextBytes(raw []byte) error {
	if !r.fortran {
		return fill(r.source, raw)
	}
	if r.byColumn == nil {
		if err := r.holdColumns(); err != nil {
			return err
		}
	}
	size, cols := r.element.size, len(r.columnStarts)
	for cell := r.Rows()*cols - r.unread; len(raw) > 0; cell, raw = cell+1, raw[size:] {
		copy(raw[:size], r.byColumn[(r.columnStarts[cell%cols]+cell/cols)*size:])
	}
	return nil
}

func (r *Reader) holdColumns() error {
	var whole bytes.Buffer
	if _, err := io.CopyN(&whole, r.source, int64(r.unread*r.element.size)); errors.Is(err, io.EOF) {
		return errTruncated
	} else if err != nil {
		return err
	}
	r.byColumn, r.columnStarts = whole.Bytes(), []int{0}
	stride := r.Rows()
	for _, size := range r.Shape[1:] {
		var starts []int
		for _, start := range r.columnStarts {
			for i := range size {
				starts = append(starts, start+i*stride)
			}
		}
		r.columnStarts, stride = starts, stride*size
	}
	return nil
}
