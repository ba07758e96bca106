package table

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

var totalWords = []string{"total", "totals", "grand total", "sum", "summe", "gesamt", "average", "mean"}

// isTotal reports whether a row starts as the sums under a spreadsheet do.
func isTotal(row *Row) bool {
	if len(row.cells) == 0 || row.cells[0] == "" || row.cells[0][0] < 'A' {
		return false
	}
	return IsTotalLabel(row.cells[0])
}

// IsTotalLabel reports whether a last row that starts with this text is taken for totals.
func IsTotalLabel(label string) bool {
	label = strings.TrimRight(label, ": ")
	return slices.ContainsFunc(totalWords, func(word string) bool { return len(word) == len(label) && strings.EqualFold(word, label) })
}

// skipTotals notes and skips a row of totals if no data follows it. Otherwise the word is one of the column's values.
func (t *Table) skipTotals(row *Row) (skipped bool, err error) {
	const mostBelow = 1000
	for i := range mostBelow {
		if i == len(t.sample) {
			var below Row
			if err := t.read(&below); errors.Is(err, io.EOF) {
				t.source = noRecords{}
				t.Notes = append(t.Notes, fmt.Sprintf("row %d looks like totals, and is not read as data: %s", row.Line, Quote(row.summary())))
				return true, nil
			} else if err != nil {
				return false, err
			}
			t.sample = append(t.sample, below)
		}
		if below := &t.sample[i]; below.extent() > 0 && (!isTotal(below) || below.cells[0] == row.cells[0]) {
			break
		}
	}
	t.mayHaveTotals = false
	return false, nil
}
