package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/npy"
)

const (
	parquetMagic     = "PAR1"
	oldWorkbookMagic = "\xd0\xcf\x11\xe0"
)

// Open reads the start of the table at path, or on standard input for Stdin.
func Open(path string, options Options) (*Table, error) {
	in, err := OpenInput(path)
	if err != nil {
		return nil, err
	}
	return in.Table(options)
}

// Read is Open for a stream, which messages call name.
func Read(name string, r io.Reader, options Options) (*Table, error) {
	in, err := NewInput(name, r)
	if err != nil {
		return nil, err
	}
	return in.Table(options)
}

// Table reads the start of the input as a table, which takes over the closing of it.
func (in *Input) Table(options Options) (*Table, error) {
	t := &Table{Path: in.Path, options: options, marks: newMarks(options.Missing), closers: []io.Closer{in}}
	err := t.openFormat(in)
	if err == nil {
		err = t.readLayout()
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

func (t *Table) openFormat(in *Input) error {
	if t.options.Sheet != "" && !in.IsZip() {
		return badinput.Errorf("--sheet is for workbooks, and %s is not one", t.Path)
	}
	var openWhole func(*io.SectionReader) error
	switch {
	case in.IsZip():
		openWhole = t.openWorkbook
	case in.startsWith(parquetMagic):
		openWhole = t.openParquet
	case in.startsWith(npy.Magic):
		return t.blame(t.openArray(in.stream))
	case in.startsWith(oldWorkbookMagic):
		return t.blame(errors.New("it is an old or password-protected workbook: save it as plain .xlsx or CSV"))
	default:
		return t.blame(t.openText(in.stream))
	}
	whole, err := in.Whole()
	if err != nil {
		return err
	}
	return t.blame(openWhole(whole))
}

func (t *Table) blame(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, io.ErrUnexpectedEOF):
		return badinput.Errorf("%s is truncated: copy or save it again", t.Path)
	}
	return badinput.Errorf("%s: %w", t.Path, err)
}

func (t *Table) openText(raw io.Reader) error {
	text := bufio.NewReaderSize(transform.NewReader(raw, unicode.BOMOverride(transform.Nop)), peekBytes)
	start, err := text.Peek(peekBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	firstLine, _, _ := bytes.Cut(start, []byte("\n"))
	switch {
	case bytes.IndexByte(firstLine, 0) >= 0:
		return errors.New("it is not a table in a format that Sounder reads: use UTF-8 CSV, xlsx, ARFF, Parquet, npy or npz")
	case arffStart.Match(start):
		return t.openARFF(text)
	}
	t.openDelimited(text, start)
	return nil
}
