package dataset

// Retarget returns a view of data in which edit has changed a copy of each row's targets.
func Retarget(data Source, edit func(x, y []float32)) Source { return retargeted{data, edit} }

type retargeted struct {
	Source
	edit func(x, y []float32)
}

func (r retargeted) Scan(visit func(x, y Matrix) error) error {
	const cellsAtOnce = 1 << 19
	var buffer []float32
	return r.Source.Scan(func(x, y Matrix) error {
		step := max(cellsAtOnce/max(y.Cols, 1), 1)
		for first := 0; first < x.Rows; first += step {
			last := min(first+step, x.Rows)
			buffer = append(buffer[:0], y.Slice(first, last).Data...)
			edited := Matrix{last - first, y.Cols, buffer}
			for i := range edited.Rows {
				r.edit(x.Row(first+i), edited.Row(i))
			}
			if err := visit(x.Slice(first, last), edited); err != nil {
				return err
			}
		}
		return nil
	})
}
