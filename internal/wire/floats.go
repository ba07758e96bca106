package wire

import (
	"encoding/binary"
	"slices"

	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
)

func floatBytes(count int, coarse bool) int {
	if coarse {
		return 2 * count
	}
	return 4 * count
}

// appendFloats sends coarse floats as their top halves, which is all that they have. Of each eight,
// the first four are interleaved with the last four, since that takes one shift for two pairs.
func appendFloats(dst []byte, floats []float32, coarse bool) []byte {
	src := shard.Bytes(floats)
	if !coarse {
		return append(dst, src...)
	}
	start := len(dst)
	dst = slices.Grow(dst, len(src)/2)[:start+len(src)/2]
	out, le := dst[start:], binary.LittleEndian
	for ; len(src) >= 32 && len(out) >= 16; src, out = src[32:], out[16:] {
		le.PutUint64(out, le.Uint64(src)>>16|le.Uint64(src[16:]))
		le.PutUint64(out[8:], le.Uint64(src[8:])>>16|le.Uint64(src[24:]))
	}
	for ; len(src) > 0; src, out = src[4:], out[2:] {
		le.PutUint16(out, le.Uint16(src[2:]))
	}
	return dst
}

// readFloats undoes appendFloats, and returns the rest of src.
func readFloats(floats []float32, src []byte, coarse bool) []byte {
	const tops = 0xffff0000ffff0000
	out, le := shard.Bytes(floats), binary.LittleEndian
	if !coarse {
		return src[copy(out, src):]
	}
	for ; len(out) >= 32 && len(src) >= 16; src, out = src[16:], out[32:] {
		a, b := le.Uint64(src), le.Uint64(src[8:])
		le.PutUint64(out, a<<16&tops)
		le.PutUint64(out[8:], b<<16&tops)
		le.PutUint64(out[16:], a&tops)
		le.PutUint64(out[24:], b&tops)
	}
	for ; len(out) > 0; src, out = src[2:], out[4:] {
		le.PutUint32(out, uint32(le.Uint16(src))<<16)
	}
	return src
}

// SumsBytes is the length of the payload for sums of this many floats.
func SumsBytes(length int, coarse bool) int {
	return floatBytes(work.HeadLen, false) + floatBytes(length-work.HeadLen, coarse)
}

// PackSums returns the payload of a result.
func PackSums(sums work.Sums, coarse bool) []byte {
	payload := appendFloats(make([]byte, 0, SumsBytes(len(sums), coarse)), sums[:work.HeadLen], false)
	return appendFloats(payload, sums.Body(), coarse)
}

// UnpackSums fills sums from a payload whose length is SumsBytes.
func UnpackSums(sums work.Sums, payload []byte, coarse bool) {
	readFloats(sums.Body(), readFloats(sums[:work.HeadLen], payload, false), coarse)
}
