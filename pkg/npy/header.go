// Package npy streams NumPy's arrays and archives, a batch of rows at a time.
package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

// Magic opens every array.
const Magic = "\x93NUMPY"

const (
	maxHeaderBytes = 1 << 16
	maxCells       = 1 << 40
	// MaxRowCells is the most numbers that one row may hold.
	MaxRowCells = 1 << 20
)

var errTruncated = errors.New("the array ends early: the file is truncated, so copy or save it again")

// header is the Python dictionary that opens an array.
type header struct {
	// Shape has at least one dimension. The first counts rows, and the others are flattened into a row.
	Shape   []int
	fortran bool
	element element
}

// Rows is the size of the first dimension.
func (h header) Rows() int { return h.Shape[0] }

// Cols is how many numbers a row holds.
func (h header) Cols() int {
	cols := 1
	for _, size := range h.Shape[1:] {
		cols *= size
	}
	return cols
}

var (
	typeField  = regexp.MustCompile(`['"]descr['"]:\s*(?:['"]([^'"]*)['"]|\[)`)
	orderField = regexp.MustCompile(`['"]fortran_order['"]:\s*(True|False)`)
	shapeField = regexp.MustCompile(`['"]shape['"]:\s*\(([^)]*)\)`)
)

func readHeader(r io.Reader) (header, error) {
	var start [12]byte
	if err := fill(r, start[:10]); err != nil {
		return header{}, err
	}
	switch version := start[len(Magic)]; {
	case string(start[:len(Magic)]) != Magic || version < 1 || version > 3:
		return header{}, errors.New("it is not a NumPy array of a known version")
	case version > 1:
		if err := fill(r, start[10:]); err != nil {
			return header{}, err
		}
	}
	length := binary.LittleEndian.Uint32(start[8:])
	if length > maxHeaderBytes {
		return header{}, fmt.Errorf("the array's header is over the limit of %d bytes", maxHeaderBytes)
	}
	text := make([]byte, length)
	if err := fill(r, text); err != nil {
		return header{}, err
	}
	return parseHeader(string(text))
}

func parseHeader(text string) (h header, err error) {
	descr := typeField.FindStringSubmatch(text)
	order := orderField.FindStringSubmatch(text)
	shape := shapeField.FindStringSubmatch(text)
	if descr == nil || order == nil || shape == nil {
		return h, errors.New("the array's header is damaged")
	}
	if h.element, err = parseElement(descr[1]); err != nil {
		return h, err
	}
	if h.Shape, err = parseShape(shape[1]); err != nil {
		return h, err
	}
	h.fortran = order[1] == "True" && h.Cols() > 1
	return h, nil
}

func parseShape(text string) ([]int, error) {
	var shape []int
	cols := 1
	for i, field := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' || r == 'L' }) {
		size, err := strconv.Atoi(field)
		if err != nil || size < 0 {
			return nil, fmt.Errorf("the array's shape (%s) is damaged", text)
		}
		if i > 0 {
			if size == 0 || size > MaxRowCells/cols {
				return nil, fmt.Errorf("the array has shape (%s), but a row must hold 1 to %d numbers", text, MaxRowCells)
			}
			cols *= size
		}
		shape = append(shape, size)
	}
	switch {
	case len(shape) == 0:
		return nil, errors.New("the array is a single number, with no rows")
	case shape[0] > maxCells/cols:
		return nil, fmt.Errorf("the array has shape (%s), which is over the limit of %d numbers", text, maxCells)
	}
	return shape, nil
}

func fill(r io.Reader, buffer []byte) error {
	_, err := io.ReadFull(r, buffer)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errTruncated
	}
	return err
}
