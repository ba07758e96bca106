package query

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/shell"
	"example.com/sounder/pkg/table"
)

// Oracle is whatever knows the truth, at a price.
type Oracle interface {
	// Ask answers rows of inputs with these names. An error fails them all. It must return once ctx ends,
	// and be safe for concurrent use if calls are to run in parallel.
	Ask(ctx context.Context, inputs []string, rows [][]float64) (*Reply, error)
}

// Reply has a row for each row asked, and in it a number or a class for each output.
// An empty cell is "undefined here".
type Reply struct {
	Outputs []string
	Rows    [][]string
}

// Func is an Oracle with numbers for answers. NaN is "undefined here".
type Func struct {
	Outputs []string
	Answer  func(ctx context.Context, x []float64) ([]float64, error)
}

// Ask implements Oracle.
func (f Func) Ask(ctx context.Context, _ []string, rows [][]float64) (*Reply, error) {
	reply := &Reply{f.Outputs, make([][]string, len(rows))}
	for i, x := range rows {
		values, err := f.Answer(ctx, x)
		if err != nil {
			return nil, err
		}
		for _, value := range values {
			reply.Rows[i] = append(reply.Rows[i], numberCell(value))
		}
	}
	return reply, nil
}

// Filter is an Oracle that takes CSV with a header of inputs, and gives CSV with a header of outputs.
type Filter func(ctx context.Context, csv []byte) ([]byte, error)

// Shell is the oracle that runs a command in a directory.
func Shell(command, dir string) Filter {
	return func(ctx context.Context, csv []byte) ([]byte, error) { return shell.Run(ctx, command, dir, csv) }
}

// Ask implements Oracle.
func (f Filter) Ask(ctx context.Context, inputs []string, rows [][]float64) (*Reply, error) {
	var csv table.CSV
	csv.Row(inputs...)
	for _, x := range rows {
		for _, v := range x {
			csv.Float64(v)
		}
		csv.EndRow()
	}
	var request bytes.Buffer
	if _, err := csv.WriteTo(&request); err != nil {
		return nil, err
	}
	printed, err := f(ctx, request.Bytes())
	if err != nil {
		return nil, err
	}
	reply, err := readReply(printed, len(rows))
	if err != nil {
		// Formatting drops the mark of bad input, which a file of the user's own would have earned.
		return nil, fmt.Errorf("%s; it printed %s", err.Error(), table.Quote(string(printed)))
	}
	return reply, nil
}

func readReply(printed []byte, asked int) (*Reply, error) {
	t, err := table.Read("its output", bytes.NewReader(printed), table.Options{Header: table.HeaderYes, KeepEmptyRows: true})
	if err != nil {
		return nil, err
	}
	defer t.Close()
	rows, err := t.All()
	if err != nil {
		return nil, err
	}
	reply := &Reply{Outputs: t.Names}
	for i, row := range rows {
		cells := make([]string, len(t.Names))
		for col := range cells {
			cells[col] = cellText(t, row, col)
		}
		if row.Short && strings.Join(cells, "") != "" {
			return nil, fmt.Errorf("line %d of its output has too few cells", row.Line)
		} else if i < asked || strings.Join(cells, "") != "" {
			reply.Rows = append(reply.Rows, cells)
		}
	}
	if len(reply.Rows) != asked {
		return nil, errors.New("it must print a header and then " + table.Count(asked, "row"))
	}
	return reply, nil
}

// cellText spells a number or a label in one way, however it was written.
func cellText(t *table.Table, row table.Row, col int) string {
	text := row.Text(col)
	if label, err := t.Label(row, col); err == nil {
		text = label
	}
	if value, err := t.Number(row, col); err == nil && value == value {
		return numberCell(value)
	}
	return text
}

// Handler is the name under which a worker offers its own oracle.
const Handler = "oracle"

// Workers is the Oracle made of the workers' own. Only rows are sent to them, never a command.
type Workers struct{ call.Caller }

// Ask implements Oracle.
func (w Workers) Ask(ctx context.Context, inputs []string, rows [][]float64) (*Reply, error) {
	return Filter(func(ctx context.Context, csv []byte) ([]byte, error) { return w.Call(ctx, Handler, csv) }).Ask(ctx, inputs, rows)
}
