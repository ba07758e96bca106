package train

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
)

// jitter returns the jitter that the options state, in the data's units, or nil if there is none.
// spreads holds the standard deviation of each encoded input.
func (o Options) jitter(columns []dataset.Column, spreads []float32) (*energy.Jitter, error) {
	if o.JitterCovariance != nil {
		return energy.FromCovariance(o.JitterCovariance)
	}
	deviations, err := parseJitter(o.Jitter, columns, spreads)
	if err != nil {
		return nil, badinput.Errorf("--jitter %s: %w", o.Jitter, err)
	}
	if slices.Max(deviations) == 0 {
		return nil, nil
	}
	return &energy.Jitter{Deviations: deviations}, nil
}

// parseJitter reads a list of [COLS=]SIZE, in which later entries win. Categories are never jittered.
func parseJitter(spec string, columns []dataset.Column, spreads []float32) ([]float32, error) {
	deviations := make([]float32, len(spreads))
	for spec != "" {
		names, rest, named := strings.Cut(spec, "=")
		if first, _, more := strings.Cut(spec, ","); !named || more && isGeneralSize(first) {
			names, rest, named = "*", spec, false
		}
		text, rest, _ := strings.Cut(rest, ",")
		size, percent, ok := parseSize(text)
		if !ok || !named && rest != "" && !strings.Contains(rest, "=") {
			return nil, badinput.Errorf("write a standard deviation of zero or more, such as 0.2, 5%%, or 'depth=1.5,speed*=2%%'")
		}
		chosen, err := dataset.Select(columns, names)
		if err != nil {
			return nil, err
		}
		for _, c := range chosen {
			at := dataset.Width(columns[:c])
			switch {
			case columns[c].Levels != nil && names == columns[c].Name:
				return nil, badinput.Errorf("%s holds categories, which cannot be jittered", names)
			case columns[c].Levels != nil:
			case percent:
				deviations[at] = size / 100 * spreads[at]
			default:
				deviations[at] = size
			}
		}
		spec = rest
	}
	return deviations, nil
}

// isGeneralSize tells "0.1,a=2" from "1,3=2", where 1 is a column.
func isGeneralSize(text string) bool {
	_, notWhole := strconv.Atoi(strings.TrimSpace(text))
	_, _, ok := parseSize(text)
	return ok && notWhole != nil
}

func parseSize(text string) (size float32, percent, ok bool) {
	text, percent = strings.CutSuffix(strings.TrimSpace(text), "%")
	value, err := strconv.ParseFloat(text, 32)
	return float32(value), percent, err == nil && value >= 0 && value <= math.MaxFloat32
}
