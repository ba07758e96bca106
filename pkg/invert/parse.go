package invert

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/table"
)

// inClass is the least probability at which a point is safely in a class.
const inClass = 0.51

// ParseRange reads VALUE or LO:HI. An end that is left out is infinite.
func ParseRange(text string) (low, high float64, err error) {
	from, to, isRange := strings.Cut(text, ":")
	if !isRange {
		to = from
	}
	ends := [2]float64{math.Inf(-1), math.Inf(1)}
	for i, end := range [2]string{from, to} {
		if end = strings.TrimSpace(end); end == "" && isRange {
			continue
		}
		if ends[i], err = strconv.ParseFloat(end, 64); err != nil || !(math.Abs(ends[i]) <= math.MaxFloat32) {
			return 0, 0, badinput.Errorf("%s is not a finite number such as 2.5", table.Quote(end))
		}
	}
	if ends[0] > ends[1] {
		return 0, 0, badinput.Errorf("the low end must come first")
	}
	return ends[0], ends[1], nil
}

// cutSetting splits NAME=VALUE, where either may hold an equals sign.
func cutSetting(text string, columns []dataset.Column) (name, value string, err error) {
	for _, c := range columns {
		if value, ok := strings.CutPrefix(text, c.Name+"="); ok {
			return c.Name, value, nil
		}
	}
	at := strings.LastIndex(text, "=")
	if at < 0 {
		return "", "", badinput.Errorf("write a name, an equals sign and a value")
	}
	return strings.TrimSpace(text[:at]), text[at+1:], nil
}

func findLevel(column dataset.Column, label string) (int, error) {
	if level := table.Find(column.Levels, label); level >= 0 {
		return level, nil
	}
	if value, isNumber := table.ParseMark(label); isNumber {
		if level := slices.Index(column.Levels, strconv.FormatFloat(value, 'f', -1, 64)); level >= 0 {
			return level, nil
		}
	}
	return 0, badinput.Errorf("%s is not one of %s, the categories of %s", table.Quote(label), table.List(column.Levels), table.Quote(column.Name))
}

// ParseBounds reads COLS=LO:HI, COLS=VALUE or NAME=CATEGORY. An end that is left out is infinite.
func ParseBounds(text string, inputs []dataset.Column) ([]Bound, error) {
	names, value, err := cutSetting(text, inputs)
	if err != nil {
		return nil, err
	}
	chosen, err := dataset.Select(inputs, names)
	if err != nil {
		return nil, err
	}
	bounds := make([]Bound, len(chosen))
	for i, input := range chosen {
		b := Bound{Input: input}
		if inputs[input].Levels == nil {
			b.Low, b.High, err = ParseRange(value)
		} else {
			var level int
			level, err = findLevel(inputs[input], value)
			b.Low, b.High = float64(level), float64(level)
		}
		if bounds[i] = b; err != nil {
			return nil, err
		}
	}
	return bounds, nil
}

// ParseWants reads COLS=VALUE or COLS=LO:HI for numbers. For a class target it reads NAME=CLASS,
// NAME:CLASS=PROBABILITY, or NAME=PROBABILITY for the second of two classes.
func ParseWants(text string, targets []dataset.Column) ([]Want, error) {
	names, value, err := cutSetting(text, targets)
	if err != nil {
		return nil, err
	}
	for i, target := range targets {
		if label, ok := strings.CutPrefix(names, target.Name+":"); ok && target.Levels != nil {
			class, err := findLevel(target, label)
			if err != nil {
				return nil, err
			}
			low, high, err := ParseRange(value)
			return []Want{probability(i, class, low, high)}, err
		}
	}
	chosen, err := dataset.Select(targets, names)
	if err != nil {
		return nil, err
	}
	low, high, notRange := ParseRange(value)
	var wants []Want
	for _, i := range chosen {
		switch class, notClass := findLevel(targets[i], value); {
		case targets[i].Levels == nil && notRange != nil:
			return nil, notRange
		case targets[i].Levels == nil:
			wants = append(wants, Want{Target: i, Low: low, High: high})
		case notClass == nil:
			wants = append(wants, InClass(i, class))
		case len(targets[i].Levels) == 2 && notRange == nil:
			wants = append(wants, probability(i, 1, low, high))
		default:
			return nil, notClass
		}
	}
	return wants, nil
}

// InClass wants any point at which the class is the likely one.
func InClass(target, class int) Want {
	return Want{Target: target, Class: class, Low: inClass, High: 1}
}

func probability(target, class int, low, high float64) Want {
	if math.IsInf(low, 0) {
		low = 0
	}
	if math.IsInf(high, 0) {
		high = 1
	}
	return Want{Target: target, Class: class, Low: low, High: high}
}

// RowWants wants an encoded row of targets, in which NaN is don't care.
func RowWants(row []float32, targets []dataset.Column) (wants []Want) {
	for i, target := range targets {
		switch v := float64(row[0]); {
		case math.IsNaN(v):
		case target.Levels != nil:
			wants = append(wants, InClass(i, target.Level(row)))
		default:
			wants = append(wants, Want{Target: i, Low: v, High: v})
		}
		row = row[target.Width():]
	}
	return wants
}

// OnBoundary returns the wants with a boundary among them: that of each class that they name, or
// else any boundary of the first class target. A wanted number is a boundary already.
func OnBoundary(wants []Want, targets []dataset.Column) ([]Want, error) {
	wants, named := slices.Clone(wants), false
	for i, w := range wants {
		if targets[w.Target].Levels != nil {
			wants[i].Boundary, named = w == InClass(w.Target, w.Class), true
		}
	}
	first := slices.IndexFunc(targets, func(c dataset.Column) bool { return c.Levels != nil })
	switch {
	case first < 0 && len(wants) == 0:
		return nil, badinput.Errorf("--boundary is for classes, and the model predicts numbers: give a level, as --want %s=VALUE", targets[0].Name)
	case first < 0 || named:
		return wants, nil
	}
	return append(wants, Want{Target: first, Class: AnyClass, Boundary: true}), nil
}
