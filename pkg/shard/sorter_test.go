package shard

import (
	"bytes"
	"testing"

	"example.com/sounder/pkg/noise"
)

func TestSortingOnDiskGivesTheBlocksOfMemory(t *testing.T) {
	spool, err := NewSpool(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer spool.Close()
	layout := Layout{Inputs: 2, Outputs: 1}
	for _, patterns := range []int{1, Rows, 1000, 50_001} {
		var sets []Set
		for _, where := range []*Spool{nil, spool} {
			b := NewBuilder(layout, patterns, noise.Key(1), where)
			for i := range patterns {
				if err := b.Add([]float32{float32(i), 2}, []float32{-float32(i)}, 1, 1); err != nil {
					t.Fatal(err)
				}
			}
			set, err := b.Finish()
			if err != nil {
				t.Fatal(err)
			}
			sets = append(sets, set)
		}
		for i := range max(sets[0].Len(), sets[1].Len()) {
			want, _ := sets[0].Block(i, nil)
			if got, err := sets[1].Block(i, make(Block, layout.Len())); err != nil || !bytes.Equal(Bytes(got), Bytes(want)) {
				t.Fatalf("block %d of %d patterns differs: %v", i, patterns, err)
			}
		}
	}
}
