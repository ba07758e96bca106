package report

import (
	"cmp"
	"fmt"
	"path/filepath"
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
		net := m.Nets[0]
		fact("Inputs", listed(m.Schema.Inputs))
		fact("Targets", listed(m.Schema.Targets))
		fact("Model", fmt.Sprintf("%s with hidden layers %v of %s units and %d weights", table.Count(len(m.Nets), "network"), net.Hidden, net.Activation, net.Count()))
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
