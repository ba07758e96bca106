package dataset

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"

	"example.com/sounder/pkg/table"
)

// customaryMark matches nines, the ends of 16-bit integers, and the fill values of scientific formats.
var customaryMark = regexp.MustCompile(`^(99+(\.9+)?|999+\.25|3276[78]|65535|\d{20,})$`)

// likelyMarks finds values that stand apart at one end of a column, as -200 does among concentrations.
func likelyMarks(surveys ...*survey) (warnings []string) {
	const manyColumns = 200
	suspects := map[float32][]string{}
	ends := map[float32]int{}
	for _, s := range surveys {
		for i, p := range s.profiles {
			if len(p.distinct) < 3 || s.columns[i].Levels != nil {
				continue
			}
			low, high := p.low.value, -p.high.value
			ends[low]++
			ends[high]++
			// Among the cells of a map, some lone value will look like a mark by chance.
			counts := func(e extreme) bool { return e.count > 1 || len(s.profiles) <= manyColumns }
			if counts(p.low) && p.standsApart(p.low, high) || p.isRepeatedWhole(p.low) && low < 0 && p.low.next >= 0 {
				suspects[low] = append(suspects[low], s.columns[i].Name)
			} else if counts(p.high) && p.standsApart(p.high, -low) {
				suspects[high] = append(suspects[high], s.columns[i].Name)
			}
		}
	}
	for _, value := range slices.Sorted(maps.Keys(suspects)) {
		// A value that ends many columns without standing apart is a cap on the measurements.
		if 4*len(suspects[value]) >= ends[value] {
			warnings = append(warnings, fmt.Sprintf("%g looks like a mark for a missing value in %s: if so, give --missing %[1]g", value, table.List(suspects[value])))
		}
	}
	return warnings
}

func (p *profile) standsApart(e extreme, farEnd float32) bool {
	gap, rest := e.next-e.value, farEnd-e.next
	if gap > rest/2 && customaryMark.MatchString(strconv.FormatFloat(float64(max(e.value, -e.value)), 'f', -1, 32)) {
		return true
	}
	return gap > 2*rest && p.isRepeatedWhole(e)
}

// isRepeatedWhole spares zero, and columns with so few values that each of them repeats.
func (p *profile) isRepeatedWhole(e extreme) bool {
	return e.count > 2 && e.value != 0 && isWhole(e.value) && len(p.distinct) == fewValues
}
