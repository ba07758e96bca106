package table

import (
	"math"
	"regexp"
	"strings"
)

type cellKind int

const (
	emptyCell cellKind = iota
	numberCell
	wordCell
	cellKinds
)

func (t *Table) kindOf(row Row, col int) cellKind {
	if value, ok := row.stored(col); ok && !math.IsNaN(value) {
		return numberCell
	}
	switch text := row.Text(col); {
	case looksNumeric(text):
		return numberCell
	case t.marks.hasWord(text) || numberMarks[strings.ToLower(text)]:
		return emptyCell
	}
	return wordCell
}

// dateOrTime matches the start of 2024-03-01, 1/3/24, 1 Mar 2024, Mar 1, 2024, 18:00 and 18.00.00.
var dateOrTime = regexp.MustCompile(`(?i)^(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}|\d\d?:\d\d|(\d\d?[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[- .]+(\d\d?,? )?\d\d)`)

// evidence is what a column's first cells show.
type evidence struct {
	kinds [cellKinds]int
	dates int
	// points and commas count numbers that can only be read with that decimal mark.
	points, commas int
	// unclear is the first row with a number such as 1,234, which can be read both ways.
	unclear *Row
}

// judgeColumns decides which columns are text, and the decimal mark of each.
func (t *Table) judgeColumns() error {
	all := make([]evidence, len(t.Columns))
	var points, commas int
	for col := range all {
		all[col] = t.gather(col)
		points, commas = points+all[col].points, commas+all[col].commas
	}
	for col, e := range all {
		c := &t.Columns[col]
		c.Empty = e.kinds[numberCell]+e.kinds[wordCell] == 0
		c.Text = c.Text || e.kinds[wordCell] > e.kinds[numberCell]
		c.Dates = c.Dates || c.Text && 2*e.dates > e.kinds[wordCell]
		switch {
		case t.options.Decimal != "":
			c.decimalComma = t.options.Decimal == ","
		case e.points+e.commas > 0:
			c.decimalComma = e.commas > e.points
		case points+commas > 0:
			c.decimalComma = commas > points
		case e.unclear == nil || c.Text || t.delimiter == ',':
		case t.delimiter == ';':
			c.decimalComma = true
		default:
			return t.Errorf(e.unclear.Line, col, "the comma in %s may mark decimals or thousands: give --decimal , or --decimal .", Quote(e.unclear.Text(col)))
		}
		if c.decimalComma && !strings.HasSuffix(t.Format, withCommas) {
			t.Format += withCommas
		}
	}
	return nil
}

const withCommas = ", with decimal commas"

func (t *Table) gather(col int) (e evidence) {
	const enough = 200
	for i := 0; i < len(t.sample) && e.kinds[numberCell]+e.kinds[wordCell] < enough; i++ {
		row := &t.sample[i]
		kind := t.kindOf(*row, col)
		e.kinds[kind]++
		if _, stored := row.stored(col); stored {
			continue
		}
		switch text := row.Text(col); {
		case kind == wordCell && dateOrTime.MatchString(text):
			e.dates++
		case kind == numberCell && hasDecimalPoint(text):
			e.points++
		case kind == numberCell && strings.ContainsAny(text, ".,"):
			_, withPoint := parseNumber(text, false)
			_, withComma := parseNumber(text, true)
			switch {
			case !withComma:
				e.points++
			case !withPoint:
				e.commas++
			case e.unclear == nil && strings.Contains(text, ","):
				e.unclear = row
			}
		}
	}
	return e
}

// hasDecimalPoint reports whether a bare number has a point that cannot mark thousands.
func hasDecimalPoint(text string) bool {
	_, decimals, found := strings.Cut(text, ".")
	_, plain := parsePlain(text, false)
	return plain && found && len(decimals) != 3
}
