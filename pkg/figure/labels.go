package figure

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"gonum.org/v1/plot"
)

// caption fits a user's text on one line, without the control characters that XML forbids.
func caption(text string) string {
	const longest = 64
	runes := []rune(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text))
	if len(runes) > longest {
		runes = append(runes[:longest-1], '…')
	}
	return string(runes)
}

func tickAt(value float64) plot.Tick {
	return plot.Tick{Value: value, Label: strconv.FormatFloat(value, 'g', 7, 64)}
}

// roundTicks marks about five multiples of 1, 2 or 5 times a power of ten.
type roundTicks struct{}

func (roundTicks) Ticks(low, high float64) []plot.Tick {
	const most = 7
	power := math.Pow(10, math.Floor(math.Log10((high-low)/most)))
	var step float64
	for _, multiple := range []float64{1, 2, 5, 10} {
		if step = multiple * power; (high-low)/step < most {
			break
		}
	}
	var ticks []plot.Tick
	for i := range most + 1 {
		if value := (math.Ceil(low/step) + float64(i)) * step; value <= high {
			ticks = append(ticks, tickAt(value))
		}
	}
	return ticks
}

// logTicks labels a logarithmic axis however few or many decades it spans.
type logTicks struct{}

func (logTicks) Ticks(low, high float64) []plot.Tick {
	decades, multiples := math.Log10(high/low), []float64{1}
	switch {
	case decades < 1:
		return roundTicks{}.Ticks(low, high)
	case decades < 3:
		multiples = []float64{1, 2, 5}
	}
	var ticks []plot.Tick
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power += math.Ceil(decades / 7) {
		for _, multiple := range multiples {
			if value := multiple * math.Pow(10, power); low <= value && value <= high {
				ticks = append(ticks, tickAt(value))
			}
		}
	}
	return ticks
}
