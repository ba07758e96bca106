package kernel

import "unsafe"

// Group is the number of floats that kernels treat as a unit: one cache line.
const Group = 16

// Pad rounds n up to whole groups.
func Pad(n int) int { return (n + Group - 1) &^ (Group - 1) }

// Stride is the distance between rows of cols floats. It avoids multiples of 1 KiB,
// which would map a column onto a few cache sets.
func Stride(cols int) int {
	if Pad(cols)%256 == 0 {
		return Pad(cols) + Group
	}
	return Pad(cols)
}

// Floats returns n zeros that start on a cache line.
func Floats(n int) []float32 {
	all := make([]float32, n+Group)
	skip := int(-uintptr(unsafe.Pointer(&all[0])) / 4 % Group)
	return all[skip : skip+n : skip+n]
}

// Matrix is row-major, with rows padded to whole groups. Kernels read and write the padding,
// but it never reaches a real cell.
type Matrix struct {
	Data               []float32
	Rows, Cols, Stride int
}

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return View(Floats(rows*Stride(cols)), rows, cols) }

// View lays a matrix over the start of data, with the stride of NewMatrix.
func View(data []float32, rows, cols int) Matrix {
	return Matrix{data[:rows*Stride(cols)], rows, cols, Stride(cols)}
}

// Row returns row i without its padding.
func (m Matrix) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols] }

// Padded returns row i with its padding, which spares elementwise kernels a scalar tail.
func (m Matrix) Padded(i int) []float32 { return m.Data[i*m.Stride:][:Pad(m.Cols)] }

// Slice returns count rows, starting at from.
func (m Matrix) Slice(from, count int) Matrix {
	return Matrix{m.Data[from*m.Stride:], count, m.Cols, m.Stride}
}

// Columns returns count columns, starting at from, which must begin a group.
func (m Matrix) Columns(from, count int) Matrix {
	return Matrix{m.Data[from:], m.Rows, count, m.Stride}
}

// Scalars is an operand that is read one float at a time, so any strides will do.
type Scalars struct {
	Data     []float32
	Row, Col int
}

// Plain offers m as the left operand of a product.
func (m Matrix) Plain() Scalars { return Scalars{m.Data, m.Stride, 1} }

// T offers the transpose of m as the left operand of a product.
func (m Matrix) T() Scalars { return Scalars{m.Data, 1, m.Stride} }

// reach returns the address of data[first], having checked that data[first+extent] exists:
// the assembly checks nothing.
func reach(data []float32, first, extent int) *float32 {
	_ = data[first+extent]
	return &data[first]
}

// whole returns the address of m, having checked that all of its padded rows exist.
func (m Matrix) whole() *float32 { return reach(m.Data, 0, (m.Rows-1)*m.Stride+Pad(m.Cols)-1) }

// Transpose writes the transpose of src to dst, and zeros to its padding.
func Transpose(dst, src Matrix) {
	dst.Rows, dst.Cols = src.Cols, src.Rows
	for j := 0; dst.Cols%Group != 0 && j < dst.Rows; j++ {
		*(*[Group]float32)(dst.Padded(j)[dst.Cols&^(Group-1):]) = [Group]float32{}
	}
	rows, cols := 0, 0
	if x86 && src.Cols >= 4 {
		rows, cols = src.Rows&^7, src.Cols&^3
	}
	for i := 0; i < rows; i += 8 {
		transposeX86(reach(dst.Data, i, (cols-1)*dst.Stride+7), reach(src.Data, i*src.Stride, 7*src.Stride+cols-1),
			cols, dst.Stride, src.Stride)
	}
	for i := range src.Rows {
		row, done := src.Row(i), 0
		if i < rows {
			done = cols
		}
		for j := done; j < len(row); j++ {
			dst.Data[j*dst.Stride+i] = row[j]
		}
	}
}
