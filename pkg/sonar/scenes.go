package sonar

import (
	"fmt"
	"slices"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/table"
)

// Scenes is a list that need not be held in memory.
type Scenes struct {
	Count int
	At    func(i int) Scene
}

// Random is the first count scenes that Draw gives for a seed.
func Random(seed uint64, count int) Scenes {
	return Scenes{count, func(i int) Scene { return Draw(seed, i) }}
}

func listed(scenes []Scene) Scenes {
	return Scenes{len(scenes), func(i int) Scene { return scenes[i] }}
}

// CellName names a cell by its range and depth in metres.
func CellName(cell int) string {
	return fmt.Sprintf("loss_%g_%g", CellRange(cell/Depths), CellDepth(cell%Depths))
}

// Schema names a scene's inputs and its map's cells. Files with other names match it by position.
func Schema() *dataset.Schema {
	schema := &dataset.Schema{Grid: []int{Ranges, Depths}, Nameless: true}
	for i, name := range InputNames() {
		schema.Inputs = append(schema.Inputs, dataset.Column{Name: name, Position: i + 1})
	}
	for cell := range Cells {
		schema.Targets = append(schema.Targets, dataset.Column{Name: CellName(cell), Position: Inputs + cell + 1})
	}
	return schema
}

// ScenesOf takes the inputs of a source that was read with Schema, and refuses any impossible scene.
func ScenesOf(source dataset.Source) (Scenes, error) {
	scenes := make([]Scene, 0, source.Len())
	err := source.Scan(func(x, _ dataset.Matrix) error {
		for i := range x.Rows {
			scenes = append(scenes, Scene(x.Row(i)))
			if err := scenes[len(scenes)-1].Validate(); err != nil {
				return badinput.Errorf("data row %d: %w", len(scenes), err)
			}
		}
		return nil
	})
	return listed(scenes), err
}

// Typical is a scene from the middle of Draw's ranges.
func Typical() Scene {
	s := Scene{
		SourceDepth: 50, ReceiverDepth: 5, PulseLength: 0.5, Bandwidth: 500, Frequency: 3000, Noise: 65, EchoDuration: 0.1,
		WindSpeed: 7, Scattering: -78, GrainSize: 0.1, FloorNear: 300, MiddleRange: 7500, FloorMiddle: 300, FloorFar: 300,
	}
	for i, depth := range profileDepths {
		s[SoundSpeed+i] = float32(soundSpeed(thermocline{16, 4.5, 50, 150}.celsius(depth), depth))
	}
	return s
}

// ReadQuestions reads a table that names some of the inputs. The others are those of the Typical scene.
func ReadQuestions(t *table.Table) (Scenes, error) {
	inputs, err := namedInputs(t)
	if err != nil {
		return Scenes{}, err
	}
	rows, err := t.All()
	if err != nil {
		return Scenes{}, err
	}
	scenes := slices.Repeat([]Scene{Typical()}, len(rows))
	for i, row := range rows {
		for col, input := range inputs {
			value, err := t.Number(row, col)
			if err != nil {
				return Scenes{}, err
			}
			scenes[i][input] = float32(value)
		}
		if err := scenes[i].Validate(); err != nil {
			return Scenes{}, t.Errorf(row.Line, -1, "%v", err)
		}
	}
	return listed(scenes), nil
}

// namedInputs finds the input in each column, by its own name or as an archive calls it: x1 to x28.
func namedInputs(t *table.Table) ([]int, error) {
	names := InputNames()
	for i := range Inputs {
		names = append(names, fmt.Sprint("x", i+1))
	}
	var inputs []int
	for _, name := range t.Names {
		found := table.Find(names, name)
		if found < 0 {
			return nil, badinput.Errorf("%s: %s is not an input of the simulator, which has %q", t.Path, table.Quote(name), names[:Inputs])
		}
		if slices.Contains(inputs, found%Inputs) {
			return nil, badinput.Errorf("%s: %s is given twice", t.Path, names[found%Inputs])
		}
		inputs = append(inputs, found%Inputs)
	}
	return inputs, nil
}

// Fits reports whether data has the shape of scenes and their maps, with no column named as another is here.
func Fits(schema *dataset.Schema) bool {
	own := Schema()
	return inOrder(schema.Inputs, own.Inputs) && inOrder(schema.Targets, own.Targets)
}

func inOrder(columns, own []dataset.Column) bool {
	index := table.NewIndex(dataset.Names(own))
	for i, column := range columns {
		if at := index.Find(column.Name); at >= 0 && at != i || column.Levels != nil {
			return false
		}
	}
	return len(columns) == len(own)
}
