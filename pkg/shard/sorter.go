package shard

import "math"

// writeFloats is about how much a sorter writes at a time.
const writeFloats = 8 << 10

// sorter puts patterns in their places on disk without a write for each. It first appends each to the
// stretch of the file that holds its place, and at the end orders one stretch at a time in memory.
type sorter struct {
	spooled
	stretchBlocks int
	stretches     []stretch
}

type stretch struct {
	// places lists where in the stretch its patterns belong, in the order that they came.
	places  []int32
	pending []float32
	written int
}

func newSorter(file spooled) *sorter {
	// With this many stretches, one of them takes as much memory as all the pending writes.
	count := 1 + int(math.Sqrt(float64(file.blocks*file.blockLen/writeFloats)))
	size := 1 + file.blocks/count
	return &sorter{file, size, make([]stretch, (file.blocks+size-1)/size)}
}

func (s *sorter) put(place int, pattern []float32) error {
	rows := s.stretchBlocks * Rows
	into := &s.stretches[place/rows]
	into.places, into.pending = append(into.places, int32(place%rows)), append(into.pending, pattern...)
	if len(into.pending) < writeFloats {
		return nil
	}
	err := s.write(place/rows*s.stretchBlocks*s.blockLen+into.written, into.pending)
	into.written, into.pending = into.written+len(into.pending), into.pending[:0]
	return err
}

func (s *sorter) finish(turn func(memory)) (Set, error) {
	size, width := s.stretchBlocks*s.blockLen, s.blockLen/Rows
	arrived, ordered := make([]float32, size), make([]float32, size)
	for i, part := range s.stretches {
		if err := s.read(i*size, arrived[:part.written]); err != nil {
			return nil, err
		}
		length := part.written + copy(arrived[part.written:], part.pending)
		for k, place := range part.places {
			copy(ordered[int(place)*width:], arrived[k*width:][:width])
		}
		turn(memory{ordered[:length], s.blockLen})
		if err := s.write(i*size, ordered[:length]); err != nil {
			return nil, err
		}
	}
	return s.spooled, nil
}
