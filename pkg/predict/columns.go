package predict

import (
	"fmt"

	"example.com/sounder/pkg/dataset"
)

// columnNames lists the CSV's columns, each with a name of its own.
func columnNames(targets []dataset.Column, kept []string) []string {
	var names []string
	taken := map[string]bool{}
	add := func(name, suffix string) {
		for taken[name] {
			name += suffix
		}
		names, taken[name] = append(names, name), true
	}
	for _, target := range targets {
		add(target.Name, "_")
	}
	for _, target := range targets {
		for _, level := range target.Levels {
			add(fmt.Sprintf("P(%s=%s)", target.Name, level), "_")
		}
	}
	add("outside", "_training")
	for _, name := range kept {
		add(name, "_given")
	}
	return names
}

// format writes the batch's rows into its text, in the order of columnNames.
func (b *batch) format(targets []dataset.Column) {
	kept, hasClasses := len(b.Kept)/b.X.Rows, dataset.HasLevels(targets)
	for row := range b.X.Rows {
		dataset.AppendCells(&b.text, targets, b.y.Row(row))
		if hasClasses {
			b.appendProbabilities(targets, b.y.Row(row))
		}
		b.text.Float32(float32(b.strays.byRow[row]))
		b.text.Row(b.Kept[row*kept:][:kept]...)
	}
}

func (b *batch) appendProbabilities(targets []dataset.Column, outputs []float32) {
	for _, target := range targets {
		own := outputs[:target.Width()]
		outputs = outputs[len(own):]
		if target.Levels == nil {
			continue
		}
		if len(own) == 1 {
			b.text.Float32(1 - own[0])
		}
		for _, probability := range own {
			b.text.Float32(probability)
		}
	}
}
