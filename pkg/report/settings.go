package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/table"
	"example.com/sounder/pkg/train"
)

// settings names files without their directories, since a page is made to be passed on.
func (r *Run) settings() Section {
	var t Table
	fact := func(name, value string) {
		if value != "" && value != "." {
			t.Add(name, value)
		}
	}
	fact("Training data", filepath.Base(r.Settings.Data))
	fact("Test data", filepath.Base(r.Settings.Test))
	if m := r.Model; m != nil {
		fact("Inputs", listed(m.Schema.Inputs))
		fact("Targets", listed(m.Schema.Targets))
		var shapes []string
		for _, net := range m.Nets {
			shapes = append(shapes, fmt.Sprintf("hidden layers %v of %s units", net.Hidden, net.Activation))
			if len(net.Hidden) == 0 {
				shapes[len(shapes)-1] = "no hidden layer"
			}
		}
		slices.Sort(shapes)
		fact("Model", table.Count(len(m.Nets), "network")+" with "+strings.Join(slices.Compact(shapes), ", or "))
	}
	if o := r.Settings.Options; len(r.History) > 0 {
		fact("Method", string(cmp.Or(o.Method, "the default")))
		fact("Effort", string(cmp.Or(o.Effort, train.Normal)))
		fact("Jitter", o.Jitter)
		fact("Seed", strconv.FormatUint(o.Seed, 10))
	}
	if t.Rows == nil {
		return Section{}
	}
	return Section{Heading: "Settings", Tables: []Table{t}}
}

func listed(columns []dataset.Column) string {
	names := dataset.Names(columns)
	if len(names) > mostListed {
		names = []string{names[0], names[1], "…", names[len(names)-1]}
	}
	return strings.Join(names, ", ")
}
