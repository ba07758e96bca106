package npy

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/x448/float16"
)

// element is a NumPy number type: kind f, i, u or b, and a size in bytes.
type element struct {
	kind      byte
	size      int
	bigEndian bool
}

var elementSizes = map[string]int{
	"b1": 1, "u1": 1, "i1": 1, "u2": 2, "i2": 2, "u4": 4, "i4": 4, "u8": 8, "i8": 8,
	"f2": 2, "f4": 4, "f8": 8, "f16": 16,
}

func parseElement(descr string) (element, error) {
	if descr == "" {
		return element{}, errors.New("the array has named fields: save a plain array of numbers, or a CSV file")
	}
	if descr[1:] == "O" {
		return element{}, errors.New("the array holds Python objects: save plain numbers, and pad rows of unequal length with NaN")
	}
	size, known := elementSizes[descr[1:]]
	if !known {
		return element{}, fmt.Errorf("the array has type %q, which is not a real number: convert it with astype(float), or save text as CSV", descr)
	}
	return element{descr[1], size, descr[0] == '>'}, nil
}

// halves widens every float16 by one look-up.
var halves = sync.OnceValue(func() *[1 << 16]float32 {
	table := new([1 << 16]float32)
	for bits := range table {
		table[bits] = float16.Frombits(uint16(bits)).Float32()
	}
	return table
})

// decode fills dst from raw, whose bytes it may reorder.
func decode[F float32 | float64](dst []F, raw []byte, e element) {
	if e.bigEndian {
		for number := range slices.Chunk(raw, e.size) {
			slices.Reverse(number)
		}
	}
	le := binary.LittleEndian
	switch {
	case e.kind != 'f':
		decodeWhole(dst, raw, e)
	case e.size == 2:
		table := halves()
		for ; len(dst) >= 4 && len(raw) >= 8; dst, raw = dst[4:], raw[8:] {
			four := le.Uint64(raw)
			dst[0], dst[1] = F(table[uint16(four)]), F(table[uint16(four>>16)])
			dst[2], dst[3] = F(table[uint16(four>>32)]), F(table[four>>48])
		}
		for i := range dst {
			dst[i] = F(table[le.Uint16(raw[2*i:])])
		}
	case e.size == 4:
		for i := range dst {
			dst[i] = F(math.Float32frombits(le.Uint32(raw[4*i:])))
		}
	case e.size == 8:
		for i := range dst {
			dst[i] = F(math.Float64frombits(le.Uint64(raw[8*i:])))
		}
	default:
		for i := range dst {
			dst[i] = F(longDouble(raw[16*i:]))
		}
	}
}

func decodeWhole[F float32 | float64](dst []F, raw []byte, e element) {
	unused := 64 - 8*e.size
	for i := range dst {
		var word [8]byte
		copy(word[:], raw[i*e.size:(i+1)*e.size])
		bits := binary.LittleEndian.Uint64(word[:])
		if e.kind == 'i' {
			dst[i] = F(int64(bits<<unused) >> unused)
		} else {
			dst[i] = F(bits)
		}
	}
}

// longDouble reads x86's 80-bit format. Linux on arm64 saves 128-bit numbers under the same type name,
// and most of those break its rule for the leading bit. They come out infinite, so the array is refused.
func longDouble(raw []byte) float64 {
	const bias, special = 16383, 0x7fff
	mantissa, top := binary.LittleEndian.Uint64(raw), binary.LittleEndian.Uint16(raw[8:])
	exponent := int(top & special)
	switch {
	case exponent == special && mantissa<<1 != 0:
		return math.NaN()
	case exponent != 0 && mantissa>>63 == 0:
		return math.Inf(1)
	}
	value := math.Ldexp(float64(mantissa), exponent-bias-63)
	if top > special {
		return -value
	}
	return value
}
