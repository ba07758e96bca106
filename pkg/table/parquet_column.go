package table

import (
	"errors"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding"
)

// parquetColumn reads one column through all the row groups, a page at a time.
type parquetColumn struct {
	pages   parquet.Pages
	convert converter
	// numbers and texts hold a page, of which used values have been passed on. texts is nil for floats.
	numbers []float64
	texts   []string
	used    int
}

// read returns from one value up to limit. They are valid until the next call.
func (c *parquetColumn) read(limit int) (numbers []float64, texts []string, err error) {
	for c.used == len(c.numbers) {
		if err := c.readPage(); err != nil {
			return nil, nil, err
		}
	}
	from := c.used
	if c.used = min(from+limit, len(c.numbers)); c.texts != nil {
		texts = c.texts[from:c.used]
	}
	return c.numbers[from:c.used], texts, nil
}

func (c *parquetColumn) readPage() error {
	page, err := c.pages.ReadPage()
	if errors.Is(err, io.EOF) {
		return errors.New("a column ends early")
	} else if err != nil {
		return err
	}
	defer parquet.Release(page)
	c.numbers, c.texts, c.used = c.numbers[:0], c.texts[:0], 0
	if c.convert != nil {
		return c.convertValues(page.Values())
	}
	c.takeFloats(page)
	return nil
}

func (c *parquetColumn) convertValues(reader parquet.ValueReader) error {
	values := make([]parquet.Value, 256)
	for {
		n, err := reader.ReadValues(values)
		for i := range values[:n] {
			text, number := "", math.NaN()
			if !values[i].IsNull() {
				text, number = c.convert(values[i])
			}
			c.texts, c.numbers = append(c.texts, text), append(c.numbers, number)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || n == 0 {
			return err
		}
	}
}

// takeFloats reads a page's own arrays, which is several times as fast as a value at a time.
func (c *parquetColumn) takeFloats(page parquet.Page) {
	data := page.Data()
	var indexes []int32
	if dictionary := page.Dictionary(); dictionary != nil {
		if indexes = data.Int32(); len(indexes) == 0 {
			c.numbers = slices.Repeat([]float64{math.NaN()}, int(page.NumNulls()))
			return
		}
		data = dictionary.Page().Data()
	}
	if data.Kind() == encoding.Float {
		c.numbers = appendFloats(c.numbers, data.Float(), indexes)
	} else {
		c.numbers = appendFloats(c.numbers, data.Double(), indexes)
	}
	if page.NumNulls() == 0 {
		return
	}
	// The arrays leave nulls out, so the values are spread from the end.
	levels, present := page.DefinitionLevels(), len(c.numbers)
	c.numbers = slices.Grow(c.numbers, len(levels))[:len(levels)]
	for row, level := range slices.Backward(levels) {
		value := math.NaN()
		if level > 0 {
			present--
			value = c.numbers[present]
		}
		c.numbers[row] = value
	}
}

// appendFloats adds the values at the indexes, or all of them if there are none.
func appendFloats[F float32 | float64](dst []float64, values []F, indexes []int32) []float64 {
	for _, index := range indexes {
		dst = append(dst, float64(values[index]))
	}
	for i := 0; indexes == nil && i < len(values); i++ {
		dst = append(dst, float64(values[i]))
	}
	return dst
}
