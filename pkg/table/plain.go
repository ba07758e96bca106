package table

import (
	"bufio"
	"bytes"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// This file is the fast way through the files that programs write: lines with no quotes, and bare numbers.
// Whatever it declines goes the general way.

// plainLines splits lines that have no quotes, several times as fast as the CSV reader that shares its buffer.
type plainLines struct {
	buffer    *bufio.Reader
	delimiter byte
	// text holds whole lines that are already out of the buffer.
	text string
	// taken counts the lines read here, and left those left to the CSV reader.
	taken, left int
}

// next returns false if the next line has a quote, or is not whole in the buffer.
func (p *plainLines) next(row *Row) bool {
	for p.text != "" || p.refill() {
		end := strings.IndexByte(p.text, '\n')
		line := strings.TrimSuffix(p.text[:end], "\r")
		p.text, p.taken = p.text[end+1:], p.taken+1
		if line != "" {
			row.Line, row.cells = p.taken+p.left, splitPlain(row.cells[:0], line, p.delimiter)
			return true
		}
	}
	return false
}

func (p *plainLines) refill() bool {
	ahead, _ := p.buffer.Peek(p.buffer.Buffered())
	if quote := bytes.IndexByte(ahead, '"'); quote >= 0 {
		ahead = ahead[:quote]
	}
	p.text = string(ahead[:bytes.LastIndexByte(ahead, '\n')+1])
	_, _ = p.buffer.Discard(len(p.text))
	return p.text != ""
}

// splitPlain drops the spaces that start a cell, so that a run of them is one separator.
func splitPlain(cells []string, line string, delimiter byte) []string {
	for {
		for line != "" && line[0] == ' ' {
			line = line[1:]
		}
		end := indexNear(line, delimiter)
		if end < 0 {
			return append(cells, line)
		}
		cells, line = append(cells, line[:end]), line[end+1:]
	}
}

const eachByte = 0x0101010101010101

// indexNear is strings.IndexByte for a byte that is seldom far, looking at eight at a time.
func indexNear(text string, b byte) int {
	i := 0
	for ; i+8 <= len(text); i += 8 {
		differences := eightBytes(text[i:]) ^ eachByte*uint64(b)
		if zeros := (differences - eachByte) &^ differences & (eachByte << 7); zeros != 0 {
			return i + bits.TrailingZeros64(zeros)/8
		}
	}
	for ; i < len(text); i++ {
		if text[i] == b {
			return i
		}
	}
	return -1
}

func eightBytes(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// parsePlain reads a minus sign, digits with a decimal mark, and a short exponent. The value may be a few
// steps of float64 from strconv's, but it rounds to the same float32.
func parsePlain(text string, decimalComma bool) (float64, bool) {
	mark := byte('.')
	if decimalComma {
		mark = ','
	}
	if text == "" {
		return 0, false
	}
	// Signs come at random, and this compiles to no branch.
	var minus uint64
	if text[0] == '-' {
		minus = 1
	}
	text = text[minus:]
	var digits uint64
	i := 0
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		digits = 10*digits + uint64(text[i]-'0')
	}
	count, exponent := i, 0
	if i < len(text) && text[i] == mark {
		var decimals int
		digits, decimals, i = readDecimals(digits, text, i+1)
		count, exponent = count+decimals, -decimals
	}
	if count == 0 || count > -exponent+19 {
		return 0, false
	}
	if i < len(text) {
		power, ok := parseExponent(text[i:])
		if exponent += power; !ok {
			return 0, false
		}
	}
	value, ok := scaleByTen(digits, exponent)
	return math.Float64frombits(math.Float64bits(value) | minus<<63), ok
}

// readDecimals appends the digits from text[i] on, and passes over those that there is no room for.
func readDecimals(digits uint64, text string, i int) (all uint64, decimals, end int) {
	for ; i+8 <= len(text) && digits < 1e11; i, decimals = i+8, decimals+8 {
		eight := eightBytes(text[i:]) ^ eachByte*'0'
		if (eight+eachByte*0x76|eight)&(eachByte<<7) != 0 {
			break
		}
		// Neighbours are joined into pairs, then fours, then all eight.
		eight = (10*eight + eight>>8) & 0x00ff00ff00ff00ff
		eight = (100*eight + eight>>16) & 0x0000ffff0000ffff
		digits = 1e8*digits + (10000*eight+eight>>32)&0xffffffff
	}
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		if digits < 1e18 {
			digits, decimals = 10*digits+uint64(text[i]-'0'), decimals+1
		}
	}
	return digits, decimals, i
}

func parseExponent(text string) (power int, ok bool) {
	if len(text) < 2 || len(text) > 5 || text[0]|0x20 != 'e' {
		return 0, false
	}
	power, err := strconv.Atoi(text[1:])
	return power, err == nil
}

// scaleByTen declines a value too near the middle between two float32 to tell which way it rounds.
func scaleByTen(digits uint64, exponent int) (float64, bool) {
	const lostBits, slack = 52 - 23, 8
	value := float64(digits)
	switch {
	case exponent < -37 || exponent > 37:
		return 0, false
	case exponent < 0:
		value /= math.Pow10(-exponent)
	default:
		value *= math.Pow10(exponent)
	}
	return value, (math.Float64bits(value)+1<<(lostBits-1)+slack)%(1<<lostBits) > 2*slack
}
