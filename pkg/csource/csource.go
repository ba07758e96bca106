// Package csource writes a model as one C99 file that needs only the standard library.
package csource

import (
	_ "embed"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"text/template"

	"example.com/sounder/pkg/active"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
)

//go:embed model.c.tmpl
var source string

var page = template.Must(template.New("model.c").Funcs(template.FuncMap{
	"floats": floats, "grid": grid, "levels": levels, "doubles": doubles, "double": double, "ints": ints, "names": names, "term": term, "upper": strings.ToUpper,
	"wide": func(v float32) float64 { return float64(v) },
}).Parse(source))

var identifier = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,40}$`)

// file is what the template sees.
type file struct {
	*model.Model
	Name    string
	Members []member
	// Widest is the most values that any layer gives.
	Widest int
	// Bits is the width of quantised weights. Rounds says that some network rounds its values.
	Bits   int
	Rounds bool
}

type member struct {
	Activation mlp.Activation
	Layers     []layer
	// InputGrid and ValueGrid are set if the network rounds its inputs and its hidden values.
	InputGrid, ValueGrid *mlp.Grid
}

type layer struct {
	In, Out int
	Cells   []float32
	Hidden  bool
	// A quantised layer has Levels and Steps, and only its biases in Cells.
	Levels []int16
	Steps  []float32
}

// Write writes a function name_predict that computes what Model.Predict does.
func Write(w io.Writer, m *model.Model, name string) error {
	if !identifier.MatchString(name) {
		return badinput.Errorf("--name %q cannot start a name in C: use up to 40 letters, digits and underscores, a letter first", name)
	}
	f := file{Model: m, Name: name}
	for _, net := range m.Nets {
		next := member{Activation: net.Activation, InputGrid: gridOf(net.InputGrid()), ValueGrid: gridOf(net.ValueGrid())}
		f.Bits, f.Rounds = max(f.Bits, net.Arithmetic.WeightBits), f.Rounds || next.InputGrid != nil
		for l := range net.Layers() {
			in, out := net.Fan(l)
			layer := layer{In: in, Out: out, Cells: net.Packed(l), Hidden: l < len(net.Hidden)}
			if net.Arithmetic.WeightBits > 0 {
				layer.Levels, layer.Steps = net.Levels(l)
				layer.Cells = layer.Cells[in*out:]
			}
			next.Layers, f.Widest = append(next.Layers, layer), max(f.Widest, out)
			if next.InputGrid != nil {
				f.Widest = max(f.Widest, in)
			}
		}
		f.Members = append(f.Members, next)
	}
	return page.Execute(w, f)
}

func gridOf(grid mlp.Grid, rounds bool) *mlp.Grid {
	if !rounds {
		return nil
	}
	return &grid
}

func grid(g *mlp.Grid) string {
	return fmt.Sprintf("%.9ef, %.1ff, %.1ff", g.Gain, g.Lowest, g.Highest)
}

func levels(values []int16) string {
	return list(values, func(v int16) string { return strconv.Itoa(int(v)) })
}

// list lays out an initialiser in lines of about 100 characters.
func list[T any](items []T, format func(T) string) string {
	var b strings.Builder
	lineStart := -1000
	for _, item := range items {
		if b.Len()-lineStart > 100 {
			b.WriteString("\n   ")
			lineStart = b.Len()
		}
		b.WriteString(" " + format(item) + ",")
	}
	return "{" + b.String() + "\n}"
}

func floats(values []float32) string {
	return list(values, func(v float32) string {
		if math.IsNaN(float64(v)) {
			return "NAN"
		}
		return strconv.FormatFloat(float64(v), 'e', -1, 32) + "f"
	})
}

func double(v float64) string { return strconv.FormatFloat(v, 'e', -1, 64) }

func doubles(values []float64) string { return list(values, double) }

func ints(values []int) string { return list(values, strconv.Itoa) }

func term(t active.Term) string {
	if t.Input != nil {
		return fmt.Sprintf("inputs[%d]", *t.Input)
	}
	return double(t.Constant)
}

func names(columns []dataset.Column) string { return list(model.EncodedNames(columns), quote) }

// quote makes a string literal of any text. A question mark could start a trigraph.
func quote(text string) string {
	var b strings.Builder
	for _, c := range []byte(text) {
		if c < ' ' || c > '~' || strings.IndexByte(`"\?`, c) >= 0 {
			fmt.Fprintf(&b, `\%03o`, c)
		} else {
			b.WriteByte(c)
		}
	}
	return `"` + b.String() + `"`
}
