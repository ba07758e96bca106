package worker

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"example.com/sounder/internal/wire"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
	pb "example.com/sounder/proto/sounder/v1"
)

// A worker that must fetch also takes what its lanes will draw in the next rounds, within these
// bounds. That spares most round trips, and moves no more than a brief holder of a lane can use.
const (
	aheadRounds = 32
	aheadBytes  = 16 << 20
)

// remoteSet is a shard.Set that holds only the blocks of the span in hand, which the cache cannot take from it.
type remoteSet struct {
	ids    []shard.ID
	blocks map[int]shard.Block
}

func newRemoteSet(ids []shard.ID) *remoteSet { return &remoteSet{ids, map[int]shard.Block{}} }

func (r *remoteSet) Len() int { return len(r.ids) }

func (r *remoteSet) Block(i int, _ shard.Block) (shard.Block, error) {
	if block := r.blocks[i]; block != nil {
		return block, nil
	}
	return nil, fmt.Errorf("block %d is not among those that the task draws", i)
}

func (r *remoteSet) release() { clear(r.blocks) }

func (f *fit) set() *remoteSet {
	if f.task.Held {
		return f.held
	}
	return f.train
}

// missing puts in hand the blocks that a span draws for a task, and lists those that are not in the cache.
func (f *fit) missing(wanted []uint32, task *work.Task, first, count int) []uint32 {
	set := f.set()
	for lane := first; lane < first+count; lane++ {
		for i := range f.Draws(task, lane) {
			index := f.Draw(task, lane, i)
			if _, seen := set.blocks[index]; seen {
				continue
			}
			if set.blocks[index] = f.cache.get(set.ids[index], &f.leases[lane]); set.blocks[index] == nil {
				wanted = append(wanted, uint32(index))
			}
		}
	}
	return wanted
}

func (f *fit) gather(ctx context.Context, first, count int) error {
	wanted := f.missing(nil, &f.task, first, count)
	if len(wanted) == 0 {
		return nil
	}
	f.fetches.Add(1)
	defer f.fetches.Add(-1)
	defer f.fetched.Store(true)
	later, room := f.task, int(min(aheadBytes, f.cache.limit/4))/(4*f.Layout().Len())
	for later.Round++; later.Round <= f.task.Round+aheadRounds && len(wanted) < room && !later.Held; later.Round++ {
		wanted = f.missing(wanted, &later, first, count)
	}
	for some := range slices.Chunk(wanted, wire.FetchBlocks) {
		if err := f.fetch(ctx, some); err != nil {
			return err
		}
	}
	return nil
}

func (f *fit) fetch(ctx context.Context, wanted []uint32) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	responses, err := f.client.Fetch(ctx, &pb.FetchRequest{Fit: f.id, Held: f.task.Held, Blocks: wanted})
	if err != nil {
		return err
	}
	var pieces wire.Pieces
	for len(wanted) > 0 {
		response, err := responses.Recv()
		if err == nil {
			err = pieces.Add(response.GetPayload(), math.MaxInt32)
		}
		if count := int(response.GetBlocks()); err == nil && count > 0 {
			count = min(count, len(wanted))
			err, wanted = f.keep(wanted[:count], pieces.Take()), wanted[count:]
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *fit) keep(indexes []uint32, payload []byte) error {
	set := f.set()
	for _, index := range indexes {
		block := shard.Block(work.Floats(f.Layout().Len()))
		if payload = payload[copy(shard.Bytes(block), payload):]; block.ID() != set.ids[index] {
			return errors.New("a block of training data has changed since the fit began")
		}
		set.blocks[int(index)] = block
		f.cache.put(set.ids[index], block, &f.leases[int(index)%f.Lanes])
	}
	return nil
}
