package table

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// maxWorkbookBytes limits a workbook's size once unpacked. A full sheet of 50 columns is about 2 GB.
const maxWorkbookBytes = 4 << 30

// sheet reads one sheet of a workbook, taking numbers as stored and not as displayed.
type sheet struct {
	rows *excelize.Rows
	// shown walks the first rows as they are displayed, which is the only sign that a number is a date or a truth value.
	shown    *excelize.Rows
	dates    map[int]bool
	truths   map[int]bool
	date1904 bool
	line     int
}

func (t *Table) openWorkbook(whole *io.SectionReader) (err error) {
	defer recoverDamage(&err)
	book, err := excelize.OpenReader(whole, excelize.Options{UnzipSizeLimit: maxWorkbookBytes})
	if err != nil {
		return fmt.Errorf("it cannot be read as an xlsx workbook of up to %d GB unpacked (%w): if it is a zipped table, unpack it", maxWorkbookBytes>>30, err)
	}
	t.closers = append(t.closers, book)
	names := book.GetSheetList()
	if len(names) == 0 {
		return errors.New("it is a zip file but not an xlsx workbook: unpack it, or save it as .xlsx or CSV")
	}
	name, err := t.chooseSheet(book, names)
	if err != nil {
		return err
	}
	s := &sheet{dates: map[int]bool{}, truths: map[int]bool{}}
	for _, rows := range []**excelize.Rows{&s.rows, &s.shown} {
		if *rows, err = book.Rows(name); err != nil {
			return err
		}
		t.closers = append(t.closers, *rows)
	}
	if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
		s.date1904 = *properties.Date1904
	}
	t.Format, t.source = "workbook, sheet "+Quote(name), s
	return nil
}

func (t *Table) chooseSheet(book *excelize.File, names []string) (string, error) {
	if t.options.Sheet != "" {
		if i := Find(names, t.options.Sheet); i >= 0 {
			return names[i], nil
		}
		if number, err := strconv.Atoi(t.options.Sheet); err == nil && number >= 1 && number <= len(names) {
			return names[number-1], nil
		}
		return "", fmt.Errorf("--sheet %s matches none of its sheets: %s", Quote(t.options.Sheet), List(names))
	}
	var filled []string
	for _, name := range names {
		if hasCells(book, name) {
			filled = append(filled, name)
		}
	}
	if len(filled) == 0 {
		return "", errors.New("every sheet is empty")
	}
	if len(filled) > 1 {
		t.Notes = append(t.Notes, fmt.Sprintf("only sheet %s is read: --sheet chooses %s instead", Quote(filled[0]), List(filled[1:])))
		t.OtherSheets = true
	}
	return filled[0], nil
}

func hasCells(book *excelize.File, name string) bool {
	rows, err := book.Rows(name)
	if err != nil {
		return false
	}
	defer rows.Close()
	for rows.Next() {
		if cells, _ := rows.Columns(excelize.Options{RawCellValue: true}); (&Row{cells: cells}).extent() > 0 {
			return true
		}
	}
	return false
}

func (s *sheet) next(row *Row) (err error) {
	defer recoverDamage(&err)
	if !s.rows.Next() {
		if err := s.rows.Error(); err != nil {
			return err
		}
		return io.EOF
	}
	s.line++
	row.Line = s.line
	if row.cells, err = s.rows.Columns(excelize.Options{RawCellValue: true}); err != nil {
		return fmt.Errorf("row %d: %w", s.line, err)
	}
	if s.line <= sampleRows && s.shown.Next() {
		shown, _ := s.shown.Columns()
		for col, text := range shown[:min(len(shown), len(row.cells))] {
			switch {
			case text == row.cells[col]:
			case text == "TRUE" || text == "FALSE":
				s.truths[col] = true
			case dateOrTime.MatchString(text):
				s.dates[col] = true
			}
		}
	}
	for col := range s.truths {
		if text := row.Text(col); text == "0" || text == "1" {
			row.cells[col] = strings.ToUpper(strconv.FormatBool(text == "1"))
		}
	}
	for col := range s.dates {
		if serial, ok := parseDecimal(row.Text(col)); ok {
			row.cells[col] = s.formatDate(serial)
		}
	}
	return nil
}

func (s *sheet) formatDate(serial float64) string {
	date, _ := excelize.ExcelDateToTime(serial, s.date1904)
	if serial < 1 {
		return date.Format(time.TimeOnly)
	}
	return formatTime(date)
}

func formatTime(date time.Time) string {
	if date.Truncate(24 * time.Hour).Equal(date) {
		return date.Format(time.DateOnly)
	}
	return date.Format(time.DateTime + ".999999999")
}

// recoverDamage turns a library's panic on a damaged file into an error.
func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is damaged: %v", cause)
	}
}
