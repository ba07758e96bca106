package train

import (
	"math"
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/noise"
)

// survey is what one pass over the training data finds.
type survey struct {
	inputs, targets []summary
	// rows have an active target.
	rows int
	// skipped lists the rest.
	skipped []int
	// x and y are an even sample of the rows of a table.
	x, y dataset.Matrix
}

// sampleRows is about how many rows the shapes of the columns are judged on.
const sampleRows = 1000

// summary describes the values that are present in one encoded column.
type summary struct {
	count           int
	sum, squares    float64
	lowest, highest float32
}

func newSurvey(data dataset.Source) (*survey, error) {
	s := &survey{inputs: summaries(data.Schema().Inputs), targets: summaries(data.Schema().Targets)}
	s.x.Cols, s.y.Cols = len(s.inputs), len(s.targets)
	random, sampled := noise.Key(0).Stream(), isTable(data.Schema())
	err := data.Scan(func(x, y dataset.Matrix) error {
		if x.Rows != y.Rows || x.Cols != len(s.inputs) || y.Cols != len(s.targets) {
			return badinput.Errorf("the inputs are %d x %d and the targets %d x %d, which does not fit %d inputs and %d targets on each row",
				x.Rows, x.Cols, y.Rows, y.Cols, len(s.inputs), len(s.targets))
		}
		for i := range x.Rows {
			if summarise(s.targets, y.Row(i)) == 0 {
				s.skipped = append(s.skipped, s.rows+len(s.skipped))
				continue
			}
			summarise(s.inputs, x.Row(i))
			s.rows++
			if sampled && random.IntN(data.Len()) < sampleRows {
				s.x.Rows, s.x.Data = s.x.Rows+1, append(s.x.Data, x.Row(i)...)
				s.y.Rows, s.y.Data = s.y.Rows+1, append(s.y.Data, y.Row(i)...)
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return nil, err
	case s.rows == 0 || len(s.inputs) == 0:
		return nil, badinput.Errorf("there is nothing to train on: no row has an input and an active target")
	case slices.ContainsFunc(slices.Concat(s.inputs, s.targets), func(c summary) bool { return !finite(c.sum) }):
		return nil, badinput.Errorf("the data holds an infinite value")
	}
	return s, nil
}

func summaries(columns []dataset.Column) []summary {
	return slices.Repeat([]summary{{lowest: math.MaxFloat32, highest: -math.MaxFloat32}}, dataset.Width(columns))
}

func summarise(columns []summary, row []float32) (present int) {
	for j, v := range row {
		if v != v {
			continue
		}
		c := &columns[j]
		present, c.count, c.sum, c.squares = present+1, c.count+1, c.sum+float64(v), c.squares+float64(v)*float64(v)
		if v < c.lowest {
			c.lowest = v
		}
		if v > c.highest {
			c.highest = v
		}
	}
	return present
}

func (c summary) mean() float64 { return c.sum / float64(max(c.count, 1)) }

func (c summary) deviation() float64 {
	if c.lowest >= c.highest {
		return 0
	}
	// The floor is the least that a column with this range can have, in case rounding has cancelled the rest.
	floor := (float64(c.highest) - float64(c.lowest)) / math.Sqrt(2*float64(c.count))
	return max(math.Sqrt(max(c.squares/float64(c.count)-float64(c.mean()*c.mean()), 0)), floor)
}

// blank returns a model with everything but its networks.
func (s *survey) blank(schema *dataset.Schema) *model.Model {
	m := &model.Model{Schema: schema, Inputs: standard(s.inputs), Outputs: standard(s.targets)}
	for _, c := range s.inputs {
		if c.count == 0 {
			c.lowest, c.highest = 0, 0
		}
		m.Lowest, m.Highest = append(m.Lowest, c.lowest), append(m.Highest, c.highest)
	}
	for _, c := range s.targets {
		m.Seen = append(m.Seen, c.count)
	}
	shared, isMap := s.sharedSpread()
	at := 0
	for _, head := range heads(schema) {
		for range head.Size {
			if head.Link != mlp.Linear {
				m.Outputs.Centre[at], m.Outputs.Spread[at] = 0, 1
			} else if isMap {
				m.Outputs.Spread[at] = shared
			}
			at++
		}
	}
	return m
}

func standard(columns []summary) model.Scaling {
	var s model.Scaling
	for _, c := range columns {
		s.Centre, s.Spread = append(s.Centre, float32(c.mean())), append(s.Spread, float32(c.deviation()))
	}
	return s
}

// sharedSpread decides whether the targets are cells of one map, which share a unit and so a scale:
// there are many of them, and their spreads are alike.
func (s *survey) sharedSpread() (spread float32, isMap bool) {
	var deviations []float64
	var squares, cells float64
	for _, c := range s.targets {
		if d := c.deviation(); d > 0 {
			deviations = append(deviations, d)
			squares, cells = squares+float64(d*d*float64(c.count)), cells+float64(c.count)
		}
	}
	if len(deviations) < 32 {
		return 0, false
	}
	slices.Sort(deviations)
	return float32(math.Sqrt(squares / cells)), slices.Max(deviations) < 30*deviations[len(deviations)/10]
}

// heads gives each class target a head of its own, and joins neighbouring numbers in one.
func heads(schema *dataset.Schema) mlp.Heads {
	var all mlp.Heads
	for _, target := range schema.Targets {
		switch last := len(all) - 1; {
		case len(target.Levels) > 2:
			all = append(all, mlp.Head{Link: mlp.Softmax, Size: target.Width()})
		case len(target.Levels) > 0:
			all = append(all, mlp.Head{Link: mlp.Logistic, Size: 1})
		case last >= 0 && all[last].Link == mlp.Linear:
			all[last].Size++
		default:
			all = append(all, mlp.Head{Link: mlp.Linear, Size: 1})
		}
	}
	return all
}
