package onnx

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strconv"

	"example.com/sounder/pkg/mlp"
)

// maxCells bounds the numbers that one import reads and makes, however often its graph uses each.
const maxCells = 4 * mlp.MaxWeights

// tensor is a constant of the graph. It holds numbers or labels.
type tensor struct {
	dims   []int
	cells  []float64
	labels []string
}

// reader decodes tensors, from the file or from others beside it.
type reader struct {
	beside fs.FS
	used   int
}

func (r *reader) spend(cells int) error {
	if r.used += cells; r.used > maxCells {
		return fmt.Errorf("it is larger than the limit of %d weights", mlp.MaxWeights)
	}
	return nil
}

func (r *reader) tensor(m message) (*tensor, error) {
	t, count := new(tensor), 1
	for _, dim := range m.ints(tensorDims) {
		if dim < 1 || dim > int64(mlp.MaxWeights/count) {
			return nil, fmt.Errorf("the tensor %q is empty, or past the limit of %d weights", m.text(tensorName), mlp.MaxWeights)
		}
		t.dims, count = append(t.dims, int(dim)), count*int(dim)
	}
	if err := r.spend(count); err != nil {
		return nil, err
	}
	kind, raw := element(m.int(tensorType)), m.one(tensorRaw).data
	size := sizes[kind]
	var err error
	switch {
	case kind == texts:
		t.labels = m.texts(tensorStrings)
		return t, nil
	case size == 0:
		return nil, fmt.Errorf("the tensor %q is not of float32 or float64: export the network in one of those", m.text(tensorName))
	case m.one(tensorExternal).data != nil:
		raw, err = r.external(m, count*size)
	case raw == nil:
		raw = append(m.joined(tensorFloats), m.joined(tensorDoubles)...)
		for _, v := range append(m.ints(tensorInt32s), m.ints(tensorInt64s)...) {
			t.cells = append(t.cells, float64(v))
		}
	}
	if t.cells = append(t.cells, decode(kind, raw)...); err == nil && len(t.cells) != count {
		err = fmt.Errorf("the tensor %q has %d of its %d values", m.text(tensorName), len(t.cells), count)
	}
	return t, err
}

func (r *reader) external(m message, length int) ([]byte, error) {
	entry := func(key string) string { return m.named(tensorExternal, key).text(entryValue) }
	offset, err := strconv.ParseInt(cmp.Or(entry("offset"), "0"), 10, 64)
	if err != nil {
		return nil, err
	}
	if info, err := fs.Stat(r.beside, entry("location")); err != nil || !info.Mode().IsRegular() || info.Size()-int64(length) < offset {
		return nil, fmt.Errorf("its weights are in the file %q, which must lie whole in the same directory", entry("location"))
	}
	file, err := r.beside.Open(entry("location"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	at, ok := file.(io.ReaderAt)
	if !ok {
		return nil, errors.ErrUnsupported
	}
	raw := make([]byte, length)
	_, err = at.ReadAt(raw, offset)
	return raw, err
}

// sizes holds the bytes in a cell of each type that can be read.
var sizes = map[element]int{int8s: 1, int16s: 2, float32s: 4, int32s: 4, float64s: 8, int64s: 8}

func decode(kind element, raw []byte) []float64 {
	cells := make([]float64, len(raw)/sizes[kind])
	for i := range cells {
		switch kind {
		case float32s:
			cells[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(raw[4*i:])))
		case int8s:
			cells[i] = float64(int8(raw[i]))
		case int16s:
			cells[i] = float64(int16(binary.LittleEndian.Uint16(raw[2*i:])))
		case int32s:
			cells[i] = float64(int32(binary.LittleEndian.Uint32(raw[4*i:])))
		case float64s:
			cells[i] = math.Float64frombits(binary.LittleEndian.Uint64(raw[8*i:]))
		default:
			cells[i] = float64(int64(binary.LittleEndian.Uint64(raw[8*i:])))
		}
	}
	return cells
}

func (t *tensor) isMatrix() bool { return t != nil && len(t.dims) == 2 && t.cells != nil }

// isRow reports whether the tensor is one number, or one for each column.
func (t *tensor) isRow() bool {
	return t != nil && t.cells != nil && (len(t.dims) == 0 || t.dims[len(t.dims)-1] == len(t.cells))
}

func (t *tensor) transposed() *tensor {
	rows, cols := t.dims[0], t.dims[1]
	turned := &tensor{dims: []int{cols, rows}, cells: make([]float64, len(t.cells))}
	for i, v := range t.cells {
		turned.cells[i%cols*rows+i/cols] = v
	}
	return turned
}

// names returns the cells as the labels of classes.
func (t *tensor) names() []string {
	names := t.labels
	for _, v := range t.cells {
		names = append(names, strconv.FormatFloat(v, 'f', -1, 64))
	}
	return names
}
