package worker

import (
	"testing"
	"time"

	"example.com/sounder/pkg/shard"
)

func TestALaneThatHasGoneElsewhereIsDropped(t *testing.T) {
	c, lanes := newCache(1<<20), make([]lease, 2)
	for i := range 10 {
		c.put(shard.ID{byte(i)}, make(shard.Block, 25), &lanes[i%2])
	}
	// One long round is no sign that a lane has gone.
	if c.age(time.Hour, lanes[:1]); c.sweep() != 1000 {
		t.Fatalf("%d bytes are held after one round", c.sweep())
	}
	for range leaseSpans {
		c.age(leaseTime, lanes[:1])
	}
	if c.sweep() != 500 || c.get(shard.ID{2}, &lanes[0]) == nil || c.get(shard.ID{3}, &lanes[1]) != nil {
		t.Errorf("%d bytes are held, and should be those of lane 0", c.sweep())
	}
}
