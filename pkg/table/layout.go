package table

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"example.com/sounder/pkg/badinput"
)

// readLayout finds the header, the width and the columns' types, where the format has not declared them.
func (t *Table) readLayout() error {
	if err := t.readSample(); err != nil {
		return err
	}
	if t.Columns == nil {
		if len(t.sample) == 0 {
			return badinput.Errorf("%s is empty", t.Path)
		}
		t.takeHeader()
		t.mayHaveTotals = t.HasHeader && !t.options.KeepEmptyRows && !t.options.KeepTotals
	}
	if err := t.nameColumns(); err != nil {
		return err
	}
	return t.judgeColumns()
}

func (t *Table) readSample() error {
	for cells := 0; cells < sampleCells || len(t.sample) < sampleRows; {
		var row Row
		if err := t.read(&row); errors.Is(err, io.EOF) {
			t.source = noRecords{}
			return nil
		} else if err != nil {
			return err
		}
		if row.extent() == 0 && (len(t.sample) == 0 && t.Columns == nil || !t.options.KeepEmptyRows) {
			t.EmptyRows++
			continue
		}
		t.sample = append(t.sample, row)
		cells += max(row.Len(), 8)
	}
	return nil
}

type noRecords struct{}

func (noRecords) next(*Row) error { return io.EOF }

// takeHeader removes the header, and any titles and units round it, from the sample.
func (t *Table) takeHeader() {
	header, firstData := -1, 0
	switch t.options.Header {
	case HeaderYes:
		header, firstData = 0, 1
	case HeaderGuess:
		header, firstData = t.guessHeader()
	}
	width := 0
	for i, row := range t.sample {
		switch {
		case i < firstData && i != header:
			t.Notes = append(t.Notes, fmt.Sprintf("row %d is not read as data: %s", row.Line, Quote(row.summary())))
		case header < 0:
			width = max(width, row.extent())
		case i == header:
			t.Names, t.HasHeader = t.headerNames(row), true
			width = row.extent()
		default:
			// A sheet may have a column with no name. In text, a row longer than the header is a fault.
			if extent := row.extent(); t.delimiter == 0 || extent <= len(t.Names) {
				width = max(width, extent)
			}
		}
	}
	t.sample = t.sample[firstData:]
	t.Names = append(t.Names, make([]string, width)...)[:width]
	t.Columns = make([]Column, width)
}

// headerNames drops the comment sign that numpy.savetxt puts before a header.
func (t *Table) headerNames(row Row) []string {
	names := make([]string, row.Len())
	for col := range names {
		names[col] = row.Text(col)
	}
	if t.delimiter != 0 {
		names[0] = strings.TrimPrefix(names[0], "# ")
	}
	return names
}

func (r Row) summary() string {
	var cells []string
	for col := range r.extent() {
		cells = append(cells, r.Text(col))
	}
	return strings.Join(strings.Fields(strings.Join(cells, " ")), " ")
}

// nameColumns gives every column a name of its own.
func (t *Table) nameColumns() error {
	taken := map[string]bool{}
	for col, name := range t.Names {
		if !utf8.ValidString(name) {
			return badinput.Errorf("%s: the name of column %d, %s, is not UTF-8: save the file as UTF-8", t.Path, col+1, Quote(name))
		}
		name = norm.NFC.String(name)
		if t.Columns[col].Unnamed = name == ""; name == "" {
			name = "column" + strconv.Itoa(col+1)
		}
		for given := name; taken[name]; {
			name += "_" + strconv.Itoa(col+1)
			t.Notes = append(t.Notes, fmt.Sprintf("column %d repeats the name %s, and is called %s", col+1, Quote(given), Quote(name)))
		}
		t.Names[col], taken[name] = name, true
	}
	return nil
}
