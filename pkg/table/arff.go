package table

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
)

var (
	arffStart     = regexp.MustCompile(`(?i)^(\s|%.*\n)*@relation\s`)
	arffAttribute = regexp.MustCompile(`(?i)^@attribute\s+('(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|[^\s{]+)\s*(\{.*|\w+)`)
	arffEscapes   = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\%`, "%", `\t`, "\t", `\n`, "\n", `\r`, "\r")
)

// arff reads Weka's format, with dense or sparse rows.
type arff struct {
	lines *bufio.Scanner
	line  int
	// zeros holds the value of each column where a sparse row leaves it out.
	zeros []string
}

func (t *Table) openARFF(text io.Reader) error {
	a := &arff{lines: bufio.NewScanner(text)}
	a.lines.Buffer(nil, maxRowBytes)
	t.Format, t.HasHeader, t.source = "ARFF", true, a
	for {
		line, err := a.nextLine()
		if errors.Is(err, io.EOF) {
			return errors.New("the ARFF file has no @data line")
		} else if err != nil {
			return err
		}
		switch keyword := strings.ToLower(strings.Fields(line)[0]); {
		case keyword == "@data" && len(t.Names) > 0:
			return nil
		case keyword != "@relation":
			if err := a.declare(t, line); err != nil {
				return err
			}
		}
	}
}

func (a *arff) declare(t *Table, line string) error {
	parts := arffAttribute.FindStringSubmatch(line)
	if parts == nil || len(t.Names) == MaxColumns {
		return fmt.Errorf("row %d: expected one of up to %d @attribute lines, and found %s", a.line, MaxColumns, Quote(line))
	}
	var column Column
	zero := ""
	switch kind := strings.ToLower(parts[2]); {
	case kind == "numeric" || kind == "real" || kind == "integer":
		zero = "0"
	case kind == "string" || kind == "date":
		column = Column{Text: true, Dates: kind == "date"}
	case kind[0] == '{':
		column.Text = true
		first, _ := cutARFF(strings.TrimSuffix(parts[2][1:], "}"))
		zero = unquoteARFF(first)
	default:
		return fmt.Errorf("row %d: attributes of type %s are not read", a.line, Quote(kind))
	}
	t.Names, t.Columns, a.zeros = append(t.Names, unquoteARFF(parts[1])), append(t.Columns, column), append(a.zeros, zero)
	return nil
}

func (a *arff) nextLine() (string, error) {
	for a.lines.Scan() {
		a.line++
		if line := strings.TrimSpace(a.lines.Text()); line != "" && line[0] != '%' {
			return line, nil
		}
	}
	if err := a.lines.Err(); err != nil {
		return "", fmt.Errorf("row %d: %w", a.line+1, err)
	}
	return "", io.EOF
}

func (a *arff) next(row *Row) error {
	line, err := a.nextLine()
	if err != nil {
		return err
	}
	row.Line, row.cells = a.line, row.cells[:0]
	if line[0] == '{' {
		return a.readSparse(row, line)
	}
	for line != "" {
		var cell string
		cell, line = cutARFF(line)
		row.cells = append(row.cells, unquoteARFF(cell))
	}
	if len(row.cells) != len(a.zeros) {
		return fmt.Errorf("row %d has %d values, but %d attributes are declared", a.line, len(row.cells), len(a.zeros))
	}
	return nil
}

func (a *arff) readSparse(row *Row, line string) error {
	row.cells = append(row.cells, a.zeros...)
	line, closed := strings.CutSuffix(line[1:], "}")
	for line = strings.TrimSpace(line); line != "" || !closed; {
		index, rest, _ := strings.Cut(line, " ")
		col, err := strconv.Atoi(index)
		if !closed || err != nil || col < 0 || col >= len(a.zeros) {
			return fmt.Errorf("row %d is not a sparse row of the form {index value, ...} with indices below %d", a.line, len(a.zeros))
		}
		var cell string
		cell, line = cutARFF(rest)
		row.cells[col] = unquoteARFF(cell)
	}
	return nil
}

// cutARFF splits off the first value of a list, leaving its quotes on. A percent sign starts a comment.
func cutARFF(list string) (value, rest string) {
	list = strings.TrimSpace(list)
	var quote byte
	for i := 0; i < len(list); i++ {
		switch c := list[i]; {
		case i == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote != 0 && c == '\\':
			i++
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == ',' || c == '\t'):
			return strings.TrimSpace(list[:i]), strings.TrimSpace(list[i+1:])
		case quote == 0 && c == '%':
			return strings.TrimSpace(list[:i]), ""
		}
	}
	return list, ""
}

func unquoteARFF(value string) string {
	if last := len(value) - 1; last > 0 && (value[0] == '\'' || value[0] == '"') && value[last] == value[0] {
		return arffEscapes.Replace(value[1:last])
	}
	return value
}
