// Package shell runs a user's command as a filter, and can always stop it.
package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"
)

const (
	// MaxOutput bounds what a command may print.
	MaxOutput = 64 << 20
	// keptErrors is how much of the end of standard error is kept for a message.
	keptErrors = 2000
	// linger is how long something that the command left running may hold its output open.
	linger = 2 * time.Second
)

var errTooLong = fmt.Errorf("it printed more than %d MiB", MaxOutput>>20)

// Run gives input to a command of the system's shell, started in dir, and returns what it prints.
// Ending ctx kills the command and its children. An error ends with the command's standard error.
func Run(ctx context.Context, command, dir string, input []byte) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	out, errs := &bounded{overflow: cancel}, new(tail)
	cmd := newCommand(ctx, command)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, bytes.NewReader(input), out, errs, linger
	err := cmd.Run()
	if cause := context.Cause(ctx); cause != nil && (err != nil || errors.Is(cause, errTooLong)) {
		err = cause
	}
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return out.kept, nil
	}
	if text := strings.TrimSpace(strings.ToValidUTF8(string(*errs), "")); text != "" {
		return nil, fmt.Errorf("%w: %s", err, text)
	}
	return nil, err
}

type bounded struct {
	kept     []byte
	overflow func(error)
}

func (b *bounded) Write(p []byte) (int, error) {
	if len(b.kept)+len(p) > MaxOutput {
		b.overflow(errTooLong)
		return 0, errTooLong
	}
	b.kept = append(b.kept, p...)
	return len(p), nil
}

type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-keptErrors):]
	return len(p), nil
}
