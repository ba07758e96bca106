package objective

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"example.com/sounder/pkg/shell"
)

// Handler is the name under which workers serve a Program.
const Handler = "objective"

// With no Timeout, the first answer may take firstPatience, and a later one some times the slowest so far.
const (
	firstPatience, leastPatience = 2 * time.Minute, 3 * time.Second
	patienceFactor               = 10
)

// Program keeps one process of a command, and starts another after it fails.
// It is a call.Caller with one slot. Close ends the process.
type Program struct {
	Command string
	// Timeout bounds each answer. Zero follows how long answers have taken.
	Timeout time.Duration

	mu      sync.Mutex
	process *shell.Process
	slowest time.Duration
}

// Serve passes one request to the process.
func (p *Program) Serve(ctx context.Context, request []byte) ([]byte, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	patience := firstPatience
	if p.slowest > 0 {
		patience = max(patienceFactor*p.slowest, leastPatience).Round(time.Second)
	}
	patience = cmp.Or(p.Timeout, patience)
	ctx, cancel := context.WithTimeoutCause(ctx, patience,
		fmt.Errorf("it gave no answer in %v: flush after each line, or raise --objective-timeout", patience))
	defer cancel()
	began := time.Now()
	var err error
	if p.process == nil {
		if p.process, err = shell.Start(p.Command); err != nil {
			return nil, err
		}
	}
	line, err := p.process.Exchange(ctx, request)
	if err != nil {
		p.process = nil
		return nil, err
	}
	p.slowest = max(p.slowest, time.Since(began))
	// After a stray line, every answer would be taken for the next candidate's.
	if !isObject(line) {
		p.stop()
		return nil, fmt.Errorf("it printed %.80q, which is not a JSON object: print anything else to standard error", line)
	}
	return append([]byte(nil), line...), nil
}

// Call implements call.Caller.
func (p *Program) Call(ctx context.Context, _ string, request []byte) ([]byte, error) {
	return p.Serve(ctx, request)
}

// Slots implements call.Caller.
func (*Program) Slots(string) int { return 1 }

// Close ends the process, if there is one.
func (p *Program) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stop()
}

func (p *Program) stop() {
	if p.process != nil {
		_ = p.process.Close() // How it ends no longer matters.
		p.process = nil
	}
}
