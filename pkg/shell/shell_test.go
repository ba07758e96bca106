//go:build unix

package shell

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestFiltersItsInput(t *testing.T) {
	out, err := Run(t.Context(), "tr a-z A-Z", "", []byte("deep"))
	if string(out) != "DEEP" || err != nil {
		t.Fatalf("got %q, %v", out, err)
	}
}

func TestFailuresSayWhy(t *testing.T) {
	for command, want := range map[string]string{
		"yes | head -c 99999 >&2; echo no licence >&2; exit 3": "no licence",
		"yes": "more than 64 MiB",
	} {
		if _, err := Run(t.Context(), command, "", nil); err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 2*keptErrors {
			t.Errorf("%s: got %.200v, want %q", command, err, want)
		}
	}
}

func TestCancellingKillsTheChildrenToo(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	done := make(chan error)
	go func() {
		_, err := Run(ctx, "(sleep 20; echo survived) >pipe; true", dir, nil)
		done <- err
	}()
	pipe, err := os.Open(filepath.Join(dir, "pipe"))
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	cancel()
	left, _ := io.ReadAll(pipe)
	if err := <-done; !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Fatalf("got %v, and the child wrote %q", err, left)
	}
}
