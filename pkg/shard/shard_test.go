package shard

import (
	"os"
	"slices"
	"testing"
)

var layout = Layout{Inputs: 2, Outputs: 3}

// build makes pattern i out of the numbers i, i + 1000 and so on.
func build(t *testing.T, patterns int, spool *Spool) Set {
	t.Helper()
	builder := NewBuilder(layout, patterns, 7, spool)
	for i := range patterns {
		v := float32(i)
		if err := builder.Add([]float32{v, v + 1000}, []float32{v + 2000, v + 3000, v + 4000}, 0.5, 3); err != nil {
			t.Fatal(err)
		}
	}
	set, err := builder.Finish()
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func blocksOf(t *testing.T, set Set) (blocks []Block) {
	t.Helper()
	for i := range set.Len() {
		block, err := set.Block(i, make(Block, layout.Len()))
		if err != nil {
			t.Fatal(err)
		}
		blocks = append(blocks, block)
	}
	return blocks
}

func TestEveryPatternArrivesOnceAndWhole(t *testing.T) {
	const patterns = 3*Rows + 5
	var order []int
	for _, block := range blocksOf(t, build(t, patterns, nil)) {
		for j, weight := range block.Weights() {
			if target := layout.Targets(block, 2)[j]; weight == 0 {
				if target == target || block.Masses()[j] != 0 {
					t.Fatalf("a filler has the target %v", target)
				}
			} else if v := block[j]; block[Rows+j] != v+1000 || target != v+4000 || block.Masses()[j] != 1.5 {
				t.Fatalf("pattern %v was torn", v)
			} else {
				order = append(order, int(v))
			}
		}
	}
	if slices.IsSorted(order) {
		t.Error("the patterns were not shuffled")
	}
	slices.Sort(order)
	if len(slices.Compact(order)) != patterns {
		t.Errorf("got the patterns %v", order)
	}
}

func TestSpooledBlocksAreTheSameAndLeaveNoFile(t *testing.T) {
	dir := t.TempDir()
	spool, err := NewSpool(dir)
	if err != nil {
		t.Fatal(err)
	}
	onDisk := blocksOf(t, Join(build(t, 40, spool), build(t, 17, spool)))
	inMemory := append(blocksOf(t, build(t, 40, nil)), blocksOf(t, build(t, 17, nil))...)
	if !slices.EqualFunc(onDisk, inMemory, func(a, b Block) bool { return a.ID() == b.ID() }) || onDisk[0].ID() == onDisk[1].ID() {
		t.Error("the blocks differ")
	}
	if err := spool.Close(); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("%s was left behind", left[0].Name())
	}
}

func TestAChangingRowCountIsRefused(t *testing.T) {
	builder := NewBuilder(layout, 1, 7, nil)
	if _, err := builder.Finish(); err == nil {
		t.Error("too few patterns were accepted")
	}
	add := func() error { return builder.Add(make([]float32, 2), make([]float32, 3), 1, 3) }
	if first, second := add(), add(); first != nil || second == nil {
		t.Errorf("adding two patterns to room for one gave %v and %v", first, second)
	}
}
