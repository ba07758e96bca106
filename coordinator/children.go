package coordinator

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"time"

	"example.com/sounder/pkg/work"
)

// children are worker processes on this machine. Each exits when its standard input closes, so
// none outlives the coordinator, however that ends.
type children struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (h Hosting) startChildren(ctx context.Context, c *Coordinator, address string) (*children, error) {
	program, err := os.Executable()
	if err != nil {
		return nil, err
	}
	all := new(children)
	ctx, all.cancel = context.WithCancel(context.WithoutCancel(ctx))
	for i := range h.Workers {
		threads := h.Threads
		if threads == 0 {
			threads = max((work.DefaultThreads()+i)/h.Workers, 1)
		}
		args := []string{"worker", "--coordinator", address, "--token-file", "-", "--tethered", "--quiet", "--threads", strconv.Itoa(threads)}
		child := exec.CommandContext(ctx, program, append(args, h.WorkerArgs...)...)
		tether, err := child.StdinPipe()
		if err != nil {
			return all, err
		}
		child.Stderr, child.Cancel, child.WaitDelay = os.Stderr, tether.Close, time.Second
		if err := child.Start(); err != nil {
			return all, fmt.Errorf("starting a worker: %w", err)
		}
		// If this fails the child is dead, which Wait reports.
		fmt.Fprintln(tether, c.config.Token)
		all.running.Go(func() {
			if err := child.Wait(); err != nil {
				c.abandonQuorum(fmt.Errorf("a worker process failed before the run began: %w", err))
			}
		})
	}
	return all, nil
}

func (c *children) stop() {
	c.cancel()
	c.running.Wait()
}
