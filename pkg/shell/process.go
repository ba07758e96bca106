package shell

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"
)

// Process is a command that stays running, and answers each line with a line. It is for one goroutine.
type Process struct {
	cmd    *exec.Cmd
	kill   context.CancelFunc
	input  io.WriteCloser
	output io.ReadCloser
	lines  *bufio.Scanner
	errs   tail
}

// Start starts a command of the system's shell.
func Start(command string) (*Process, error) {
	ctx, kill := context.WithCancel(context.Background())
	p := &Process{cmd: newCommand(ctx, command), kill: kill}
	p.cmd.Stderr, p.cmd.WaitDelay = &p.errs, linger
	var inErr, outErr error
	p.input, inErr = p.cmd.StdinPipe()
	p.output, outErr = p.cmd.StdoutPipe()
	err := errors.Join(inErr, outErr)
	if err == nil {
		err = p.cmd.Start()
	}
	if err != nil {
		kill()
		return nil, err
	}
	p.lines = bufio.NewScanner(p.output)
	p.lines.Buffer(nil, MaxOutput)
	return p, nil
}

// Exchange sends a line, with its newline, and returns the next one printed, which is valid until the next call.
// If it fails, or ctx ends first, the process and its children are gone.
func (p *Process) Exchange(ctx context.Context, line []byte) ([]byte, error) {
	// Closing the pipes frees this call even from a child that has escaped the kill.
	watching := context.AfterFunc(ctx, func() { p.kill(); p.input.Close(); p.output.Close() })
	_, err := p.input.Write(line)
	answered := err == nil && p.lines.Scan()
	if watching() && answered {
		return p.lines.Bytes(), nil
	}
	tooLong := errors.Is(p.lines.Err(), bufio.ErrTooLong)
	switch err = p.Close(); {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case tooLong:
		err = errTooLong
	case err == nil:
		err = errors.New("it ended without an answer")
	}
	if text := strings.TrimSpace(strings.ToValidUTF8(string(p.errs), "")); text != "" {
		return nil, fmt.Errorf("%w: %s", err, text)
	}
	return nil, err
}

// Close ends the process's input, and kills it if it has not exited soon after.
func (p *Process) Close() error {
	p.input.Close()
	defer p.kill()
	defer time.AfterFunc(linger, p.kill).Stop()
	return p.cmd.Wait()
}
