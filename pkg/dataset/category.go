package dataset

import (
	"cmp"
	"slices"
	"strings"

	"example.com/sounder/pkg/table"
)

const (
	// MaxLevels is the most categories that a column may have.
	MaxLevels = 1000
	// A text column that nobody asked for is taken for names or free text above manyLevels,
	// or above fewLevels if most of its values come only once.
	manyLevels, fewLevels = 200, 10

	// unseenCode stands for a category that the model's data did not have.
	unseenCode = -1
)

// coder numbers a column's categories as they come.
type coder struct {
	codes  map[string]int
	labels []string
	// ranks turns a code into a level, once the labels are sorted.
	ranks []int
	// known is set where the levels are a model's, and finds them under other spellings.
	known *table.Index
	// unseen counts the values that are not among the model's levels, and firstUnseen is one of them.
	unseen      int
	firstUnseen string
}

func newCoder() *coder { return &coder{codes: map[string]int{}} }

func fixedCoder(levels []string) *coder {
	index := table.NewIndex(levels)
	return &coder{labels: levels, ranks: span(0, len(levels)), known: &index}
}

func (c *coder) code(label string) int {
	if c.known != nil {
		level := c.known.Find(label)
		if level == unseenCode {
			c.unseen++
			c.firstUnseen = cmp.Or(c.firstUnseen, label)
		}
		return level
	}
	code, ok := c.codes[label]
	if !ok {
		label = strings.Clone(label)
		code, c.labels = len(c.labels), append(c.labels, label)
		c.codes[label] = code
	}
	return code
}

// sort returns the levels in an order that does not depend on the order of the rows.
func (c *coder) sort() []string {
	levels := slices.SortedFunc(slices.Values(c.labels), CompareLabels)
	c.ranks = make([]int, len(levels))
	for rank, label := range levels {
		c.ranks[c.codes[label]] = rank
	}
	return levels
}

// CompareLabels puts numbers first, in order of size.
func CompareLabels(a, b string) int {
	x, aNumeric := table.ParseMark(a)
	y, bNumeric := table.ParseMark(b)
	switch {
	case aNumeric && bNumeric:
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	case aNumeric:
		return -1
	case bNumeric:
		return 1
	}
	return cmp.Compare(a, b)
}

func (c *coder) level(code float32) int {
	if isNaN(code) || code == unseenCode {
		return -1
	}
	return c.ranks[int(code)]
}

// codeCategories puts the codes of a batch's categories into it. It must see the batches in order.
func (p *plan) codeCategories(b *batch) error {
	if err := p.inputs.codeCategories(b.x, b.cells, false); err != nil {
		return err
	}
	return p.targets.codeCategories(b.y, b.cells, true)
}

func (s side) codeCategories(raw Matrix, from cells, areTargets bool) error {
	for i := range s {
		f := &s[i]
		for row := 0; row < raw.Rows && f.coder != nil && f.col != absent && !f.omitted; row++ {
			label, err := from.label(row, f.col)
			if err != nil {
				return err
			} else if label == "" {
				continue
			}
			code := f.coder.code(label)
			switch {
			case code == unseenCode && areTargets:
				return from.errorf(row, f.col, "%s is not one of the model's classes, which are %s", table.Quote(label), table.List(f.Levels))
			case code == manyLevels && f.optional:
				f.omitted = true
			case code == MaxLevels && f.coder.known == nil:
				return from.errorf(row, f.col, "the column has over %d different values, which is too many for categories: make it a number, or leave it out", MaxLevels)
			}
			raw.Data[row*raw.Cols+i] = float32(code)
		}
	}
	return nil
}
