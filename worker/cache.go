package worker

import (
	"sync"
	"time"

	"example.com/sounder/pkg/shard"
)

// A lane's blocks are dropped once the worker has done this much work, in this many spans, for other lanes.
const (
	leaseTime  = 2 * time.Second
	leaseSpans = 48
)

// lease is a time by the cache's clock, which runs only while the worker computes. So a worker keeps
// its data while it waits for a run to be resumed.
type lease struct {
	busy  time.Duration
	spans int
}

// cache holds blocks by their contents, so they serve any fit and any coordinator.
type cache struct {
	limit int64

	mu         sync.Mutex
	entries    map[shard.ID]entry
	bytes      int64
	now, swept lease
}

type entry struct {
	block shard.Block
	// used is when the lane that last drew the block was last computed.
	used *lease
}

func newCache(limit int64) *cache { return &cache{limit: limit, entries: map[shard.ID]entry{}} }

// get returns nil for a block that is not held.
func (c *cache) get(id shard.ID, lane *lease) shard.Block {
	c.mu.Lock()
	defer c.mu.Unlock()
	e, held := c.entries[id]
	if *lane = c.now; held && e.used != lane {
		c.entries[id] = entry{e.block, lane}
	}
	return e.block
}

// put makes room by dropping blocks at random. Lanes go round their blocks, so the least recently
// used is the worst to drop.
func (c *cache) put(id shard.ID, block shard.Block, lane *lease) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.drop(id)
	c.entries[id] = entry{block, lane}
	c.bytes += 4 * int64(len(block))
	for victim := range c.entries {
		if c.bytes <= c.limit {
			break
		}
		c.drop(victim)
	}
}

func (c *cache) drop(id shard.ID) {
	c.bytes -= 4 * int64(len(c.entries[id].block))
	delete(c.entries, id)
}

// age moves the clock on by the time that some lanes took.
func (c *cache) age(busy time.Duration, lanes []lease) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = lease{c.now.busy + busy, c.now.spans + 1}
	for i := range lanes {
		lanes[i] = c.now
	}
}

// sweep drops the blocks of lanes that have gone to others, and returns the bytes still held.
func (c *cache) sweep() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.now.busy-c.swept.busy > leaseTime/4 {
		c.swept = c.now
		for id, e := range c.entries {
			if c.now.busy-e.used.busy > leaseTime && c.now.spans-e.used.spans > leaseSpans {
				c.drop(id)
			}
		}
	}
	return c.bytes
}
