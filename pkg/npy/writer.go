package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"
)

// Writer streams a float32 array.
type Writer struct {
	w       io.Writer
	shape   []int
	written int
	raw     []byte
}

// FileWriter streams a two-dimensional array whose number of rows is known only at the end.
type FileWriter struct {
	Writer
	file io.WriterAt
}

// NewWriter starts an .npy file with cols numbers in each row.
func NewWriter(file io.WriterAt, cols int) *FileWriter {
	shape := []int{0, cols}
	return &FileWriter{Writer{w: io.NewOffsetWriter(file, int64(len(encodeHeader(shape)))), shape: shape}, file}
}

// Close writes the header. It leaves the file open.
func (w *FileWriter) Close() error {
	w.shape[0] = w.written / w.shape[1]
	_, err := w.file.WriteAt(encodeHeader(w.shape), 0)
	return errors.Join(err, w.checkFull())
}

// Write adds numbers in row-major order.
func (w *Writer) Write(values []float32) error {
	for chunk := range slices.Chunk(values, chunkBytes/4) {
		w.raw = slices.Grow(w.raw[:0], 4*len(chunk))[:4*len(chunk)]
		for i, value := range chunk {
			binary.LittleEndian.PutUint32(w.raw[4*i:], math.Float32bits(value))
		}
		if _, err := w.w.Write(w.raw); err != nil {
			return err
		}
	}
	w.written += len(values)
	return nil
}

func (w *Writer) checkFull() error {
	if h := (header{Shape: w.shape}); w.written != h.Rows()*h.Cols() {
		return fmt.Errorf("an array of shape %v was given %d numbers", w.shape, w.written)
	}
	return nil
}

// encodeHeader gives the same length for any number of rows, and aligns the data as NumPy does.
func encodeHeader(shape []int) []byte {
	const prefix, alignment, widestCount = len(Magic) + 4, 64, 20
	sizes := strings.ReplaceAll(strings.Trim(fmt.Sprint(shape), "[]"), " ", ", ")
	if len(shape) == 1 {
		sizes += ","
	}
	text := fmt.Sprintf("{'descr': '<f4', 'fortran_order': False, 'shape': (%s), }", sizes)
	longest := prefix + len(text) - len(fmt.Sprint(shape[0])) + widestCount
	length := (longest/alignment+1)*alignment - prefix
	start := binary.LittleEndian.AppendUint16([]byte(Magic+"\x01\x00"), uint16(length))
	return fmt.Appendf(start, "%-*s\n", length-1, text)
}

// ArchiveWriter streams an uncompressed .npz file, one array after another.
type ArchiveWriter struct {
	zip  *zip.Writer
	last *Writer
}

// NewArchiveWriter starts an archive.
func NewArchiveWriter(w io.Writer) *ArchiveWriter { return &ArchiveWriter{zip: zip.NewWriter(w)} }

// Add starts an array, which must be filled before the next is added.
func (a *ArchiveWriter) Add(name string, shape ...int) (*Writer, error) {
	if err := a.checkFull(); err != nil {
		return nil, err
	}
	member, err := a.zip.CreateHeader(&zip.FileHeader{Name: name + extension, Method: zip.Store})
	if err != nil {
		return nil, err
	}
	a.last = &Writer{w: member, shape: shape}
	_, err = member.Write(encodeHeader(shape))
	return a.last, err
}

// Close ends the archive. It leaves the underlying writer open.
func (a *ArchiveWriter) Close() error { return errors.Join(a.checkFull(), a.zip.Close()) }

func (a *ArchiveWriter) checkFull() error {
	if a.last == nil {
		return nil
	}
	return a.last.checkFull()
}
