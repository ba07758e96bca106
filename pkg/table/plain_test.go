package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func checkAgainstStrconv(t *testing.T, text string) bool {
	got, ok := parsePlain(text, false)
	if want, err := strconv.ParseFloat(text, 64); ok && (err != nil || math.Float32bits(float32(got)) != math.Float32bits(float32(want))) {
		t.Errorf("%q: %v, and strconv gives %v, %v", text, got, want, err)
	}
	return ok
}

func TestPlainNumbersRoundAsStrconvs(t *testing.T) {
	const trials = 30000
	random, fast := rand.New(rand.NewPCG(1, 2)), 0
	for range trials {
		value := random.NormFloat64() * math.Pow10(random.IntN(12)-6)
		if checkAgainstStrconv(t, strconv.FormatFloat(value, "feE"[random.IntN(3)], random.IntN(25)-1, 64)) {
			fast++
		}
		below := float32(value)
		middle := (float64(below) + float64(math.Nextafter32(below, 0))) / 2
		checkAgainstStrconv(t, strconv.FormatFloat(middle, 'e', 15+random.IntN(6), 64))
	}
	if fast < trials*99/100 {
		t.Errorf("only %d of %d numbers took the fast way", fast, trials)
	}
}

func FuzzPlainNumber(f *testing.F) {
	for _, seed := range []string{"-0", ".", "-.5", "5.", "1.2.3", "9007199254740993", "--1", "1e+5", "0.000012345678901234567890123", "99999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkAgainstStrconv(t, text) })
}

func splitAll(d *delimited) (lines []string) {
	for {
		var row Row
		if err := d.next(&row); err != nil {
			return append(lines, err.Error())
		}
		cells := make([]string, row.extent())
		for col := range cells {
			cells[col] = row.Text(col)
		}
		lines = append(lines, fmt.Sprintf("%d %q", row.Line, cells))
	}
}

// FuzzPlainLines holds the fast way to what the CSV reader alone gives, line numbers included.
func FuzzPlainLines(f *testing.F) {
	f.Add("a,b\r\n1, 2\n\n\"x\ny\",3\n4,5\n\n\n\"6\",7\n8,9\n1,\"")
	f.Add(strings.Repeat("1.25;-3;some long words here;\n", 5000) + "\"q\";1\n2;3")
	f.Fuzz(func(t *testing.T, text string) {
		for _, delimiter := range ",;\t" {
			slow := newDelimited(strings.NewReader(text), delimiter)
			slow.plain = nil
			got, want := splitAll(newDelimited(strings.NewReader(text), delimiter)), splitAll(slow)
			if fmt.Sprint(got) != fmt.Sprint(want) {
				t.Errorf("split by %q:\n got %.500s\nwant %.500s", delimiter, fmt.Sprint(got), fmt.Sprint(want))
			}
		}
	})
}
