package table

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// usualMarks mean "no value" in any column, in any letter case. They include spreadsheets' errors.
var usualMarks = map[string]bool{
	"": true, "na": true, "n/a": true, "nan": true, "-nan": true, "<na>": true, "null": true, "?": true, `\n`: true,
	"#n/a": true, "#div/0!": true, "#value!": true, "#ref!": true, "#num!": true, "#name?": true, "#null!": true,
}

// numberMarks mean "no value" among numbers, but may be categories among words.
var numberMarks = map[string]bool{"none": true, "-": true, "--": true, ".": true, "–": true, "—": true}

// marks are the user's own ways to write "no value".
type marks struct {
	words   []string
	numbers []float64
}

func newMarks(given []string) (m marks) {
	for _, mark := range given {
		mark = strings.TrimSpace(mark)
		m.words = append(m.words, mark)
		if value, ok := ParseMark(mark); ok {
			m.numbers = append(m.numbers, value)
		}
	}
	return m
}

// ParseMark gives the number that a missing mark stands for, with either decimal mark.
func ParseMark(mark string) (float64, bool) {
	if value, ok := parseNumber(mark, false); ok {
		return value, true
	}
	return parseNumber(mark, true)
}

func (m marks) hasNumber(value float64) bool {
	for _, mark := range m.numbers {
		// A file of float32 holds the nearest that it can to a mark such as -999.9.
		if value == mark || value == float64(float32(mark)) {
			return true
		}
	}
	return false
}

// isNear reports whether float32 cannot tell a value from one of the marks.
func (m marks) isNear(value float64) bool {
	for _, mark := range m.numbers {
		if float32(value) == float32(mark) {
			return true
		}
	}
	return false
}

func (m marks) hasWord(text string) bool {
	return usualMarks[strings.ToLower(text)] || slices.Contains(m.words, text)
}

// Number reads a cell as a finite number, or NaN if it has no value. Many goroutines may call it at once.
func (t *Table) Number(row Row, col int) (float64, error) { return t.number(&row, col) }

// Numbers reads the given columns of a row into dst, as Number does, and refuses what float32 cannot hold.
// A negative column has no value.
func (t *Table) Numbers(dst []float32, row *Row, cols []int) error {
	dst = dst[:len(cols)]
	cells, numbers, marked := row.cells, row.numbers, len(t.marks.numbers) > 0
	for i, col := range cols {
		value, ok := math.NaN(), col < 0
		if uint(col) < uint(len(cells)) && cells[col] != "" {
			value, ok = parsePlain(cells[col], t.Columns[col].decimalComma)
		} else if uint(col) < uint(len(numbers)) {
			value, ok = numbers[col], true
		}
		if !ok || value > math.MaxFloat32 || value < -math.MaxFloat32 || marked && t.marks.isNear(value) {
			var err error
			if value, err = t.number(row, col); err != nil {
				return err
			} else if math.IsInf(float64(float32(value)), 0) {
				return t.Errorf(row.Line, col, "%g is too large: the limit is %.2g, so rescale the column, or give --missing %[1]g", value, math.MaxFloat32)
			}
		}
		dst[i] = float32(value)
	}
	return nil
}

func (t *Table) number(row *Row, col int) (float64, error) {
	value, ok := row.stored(col)
	if !ok {
		text := row.Text(col)
		if t.marks.hasWord(text) || numberMarks[strings.ToLower(text)] {
			return math.NaN(), nil
		}
		if value, ok = parseNumber(text, t.Columns[col].decimalComma); !ok {
			return 0, t.notNumber(row.Line, col, text)
		}
	}
	if t.marks.hasNumber(value) {
		return math.NaN(), nil
	}
	if math.IsInf(value, 0) {
		return 0, t.Errorf(row.Line, col, "the value is infinite: correct it, or give --missing %g", value)
	}
	return value, nil
}

func (t *Table) notNumber(line, col int, text string) error {
	if looksNumeric(text) {
		return t.Errorf(line, col, "%s does not use the decimal mark of the rest of the column: correct it, or give --decimal", Quote(text))
	}
	return t.Errorf(line, col, "%s is not a number: correct it, give it to --missing, or name the column in --categorical or --ignore", Quote(text))
}

// Label reads a cell as a category, which is empty if it has no value. Different spellings of one
// whole number (1, 1.0) or of one accented letter give the same label.
func (t *Table) Label(row Row, col int) (string, error) {
	text := row.Text(col)
	if t.marks.hasWord(text) {
		return "", nil
	}
	if !utf8.ValidString(text) {
		return "", t.Errorf(row.Line, col, "%s is not UTF-8: save the file as UTF-8", Quote(text))
	}
	if value, ok := parseLabel(text, t.Columns[col].decimalComma); ok {
		if t.marks.hasNumber(value) {
			return "", nil
		}
		if strings.ContainsAny(text, ".,") && math.Abs(value) < 1e15 && value == math.Trunc(value) {
			return formatStored(value), nil
		}
	}
	return norm.NFC.String(strings.Trim(text, "\x00")), nil
}

// parseLabel is a strict parseNumber that is quick to decline words.
func parseLabel(text string, decimalComma bool) (float64, bool) {
	if text[0] > '9' {
		return 0, false
	} else if decimalComma {
		text = strings.Map(swapMarks, text)
	}
	return parseDecimal(text)
}

// formatStored writes whole numbers in full, and a widened float32 without its spurious digits.
func formatStored(value float64) string {
	switch {
	case value == math.Trunc(value) && math.Abs(value) < 1e18:
		return strconv.FormatInt(int64(value), 10)
	case value == float64(float32(value)):
		return strconv.FormatFloat(value, 'g', -1, 32)
	}
	return strconv.FormatFloat(value, 'g', -1, 64)
}

// grouped matches digits in groups of three, once the decimal mark is a point and the other mark a comma.
var grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(?:[, '’]\d{3})+(?:\.\d*)?$`)

// parseNumber reads a number as people write it: also with grouped digits, a typographic minus, wide digits or a percent sign.
func parseNumber(text string, decimalComma bool) (float64, bool) {
	if decimalComma {
		text = strings.Map(swapMarks, text)
	}
	if value, ok := parseDecimal(text); ok {
		return value, true
	}
	if !strings.ContainsFunc(text, isDigit) {
		return 0, false
	}
	text = strings.Map(plainDigits, text)
	text, percent := strings.CutSuffix(text, "%")
	if text = strings.TrimSpace(text); grouped.MatchString(text) {
		text = strings.Map(dropGroupMarks, text)
	}
	if percent {
		text += "e-2"
	}
	return parseDecimal(text)
}

// parseDecimal leaves out the hexadecimal and underscores of Go's own syntax.
func parseDecimal(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, (err == nil || math.IsInf(value, 0)) && !strings.ContainsAny(text, "_xX")
}

func looksNumeric(text string) bool {
	if _, plain := parsePlain(text, false); plain {
		return true
	}
	value, ok := ParseMark(text)
	return ok && !math.IsNaN(value)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' || '０' <= r && r <= '９' }

func swapMarks(r rune) rune {
	switch r {
	case ',':
		return '.'
	case '.':
		return ','
	}
	return r
}

func plainDigits(r rune) rune {
	switch {
	case r == '−':
		return '-'
	case r == '\u00a0' || r == '\u202f' || r == '\u2009':
		return ' '
	case '！' <= r && r <= '９':
		return r - '０' + '0'
	}
	return r
}

func dropGroupMarks(r rune) rune {
	if strings.ContainsRune(", '’", r) {
		return -1
	}
	return r
}
