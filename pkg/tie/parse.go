package tie

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/table"
)

const maxDepth = 32

// Parse reads an equality such as "p1 = -(p2 + p3)" or "2*a + b/4 = 1".
func Parse(text string, inputs []dataset.Column) (Tie, error) {
	p := &parser{rest: text, inputs: inputs, width: dataset.Width(inputs)}
	left := p.sum()
	p.expect("=")
	floats.Sub(left, p.sum())
	t := Tie{Weights: left[:p.width], Total: 0 - left[p.width]}
	switch {
	case p.err != nil:
		return t, p.err
	case strings.TrimSpace(p.rest) != "":
		return t, fmt.Errorf("cannot read %s: write an equality such as 'a + 2*b = 1'", table.Quote(p.rest))
	case !(floats.Norm(left, 1) <= math.MaxFloat32):
		return t, errors.New("its numbers must be finite")
	case p.isConstant(left):
		return t, errors.New("it ties no input")
	}
	return t, nil
}

// parser builds linear forms: a weight for each encoded input, and then a constant.
type parser struct {
	rest         string
	inputs       []dataset.Column
	width, depth int
	err          error
}

func (p *parser) fail(format string, args ...any) {
	if p.err == nil {
		p.err, p.rest = fmt.Errorf(format, args...), ""
	}
}

func (p *parser) take(token string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimSpace(p.rest), token)
	return found
}

func (p *parser) expect(token string) {
	if !p.take(token) {
		p.fail("expected %q at %s: write an equality such as 'a + 2*b = 1'", token, table.Quote(p.rest))
	}
}

func (p *parser) isConstant(form []float64) bool {
	return !slices.ContainsFunc(form[:p.width], func(w float64) bool { return w != 0 })
}

func (p *parser) sum() []float64 {
	form := p.product()
	for {
		switch {
		case p.take("+"):
			floats.Add(form, p.product())
		case p.take("-"):
			floats.Sub(form, p.product())
		default:
			return form
		}
	}
}

func (p *parser) product() []float64 {
	form := p.factor()
	for {
		divide := p.take("/")
		if !divide && !p.take("*") {
			return form
		}
		other := p.factor()
		if !divide && p.isConstant(form) {
			form, other = other, form
		}
		if !p.isConstant(other) {
			p.fail("it is not linear: an input can be multiplied or divided only by a number")
		}
		if divide {
			other[p.width] = 1 / other[p.width]
		}
		floats.Scale(other[p.width], form)
	}
}

var number = regexp.MustCompile(`^(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?`)

func (p *parser) factor() []float64 {
	if p.depth++; p.depth > maxDepth {
		p.fail("it is nested more than %d deep", maxDepth)
	}
	defer func() { p.depth-- }()
	p.rest = strings.TrimSpace(p.rest)
	form, digits := make([]float64, p.width+1), number.FindString(p.rest)
	switch input, length := p.leadingName(); {
	case length > len(digits):
		if p.inputs[input].Levels != nil {
			p.fail("%s holds categories, which cannot be tied", table.Quote(p.inputs[input].Name))
		}
		form[dataset.Width(p.inputs[:input])], p.rest = 1, p.rest[min(length, len(p.rest)):]
	case digits != "":
		form[p.width], _ = strconv.ParseFloat(digits, 64)
		p.rest = p.rest[len(digits):]
	case p.take("-"):
		floats.Sub(form, p.factor())
	case p.take("("):
		form = p.sum()
		p.expect(")")
	default:
		p.fail("expected a number or an input at %s: the inputs are %s", table.Quote(p.rest), table.List(dataset.Names(p.inputs)))
	}
	return form
}

// leadingName takes the longest name, since names may hold spaces, signs and brackets.
func (p *parser) leadingName() (input, length int) {
	for i, c := range p.inputs {
		start := p.rest[:min(len(c.Name), len(p.rest))]
		if strings.EqualFold(start, c.Name) && (len(start) > length || len(start) == length && start == c.Name) {
			input, length = i, len(start)
		}
	}
	return input, length
}
