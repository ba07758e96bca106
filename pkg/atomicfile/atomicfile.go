// Package atomicfile writes files that appear whole or not at all, on every operating system.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"example.com/sounder/pkg/badinput"
)

const prefix, suffix = ".sounder-", ".tmp"

// Unfinished reports whether a file's name is that of one which Write has not finished.
func Unfinished(name string) bool {
	return strings.HasPrefix(name, prefix) && strings.HasSuffix(name, suffix)
}

// Write lets fill write a temporary file, which takes the name path only if all goes well.
// A new file gets perm less the umask, and a replaced one is never opened to more users than before.
func Write(path string, perm fs.FileMode, fill func(*os.File) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if old, err := os.Stat(path); err == nil {
		if !old.Mode().IsRegular() {
			return badinput.Errorf("cannot write %s: it is not a regular file", path)
		}
		perm &= old.Mode().Perm()
	}
	temporary := filepath.Join(filepath.Dir(path), prefix+rand.Text()+suffix)
	f, err := os.OpenFile(temporary, os.O_RDWR|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		wrapped := fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return badinput.Mark(wrapped)
		}
		return wrapped
	}
	defer os.Remove(temporary)
	defer f.Close()
	if err := fill(f); err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return os.Rename(temporary, path)
}

// WriteBytes is Write for content that is already in memory.
func WriteBytes(path string, perm fs.FileMode, content []byte) error {
	return Write(path, perm, func(f *os.File) error {
		_, err := f.Write(content)
		return err
	})
}

// SpareInputs refuses an output path that is one of the inputs, under any name.
func SpareInputs(output string, inputs ...string) error {
	out, outErr := os.Stat(output)
	for _, input := range inputs {
		in, inErr := os.Stat(input)
		if input == "-" {
			in, inErr = os.Stdin.Stat()
		}
		if outErr == nil && inErr == nil && os.SameFile(in, out) {
			return badinput.Errorf("%s is also an input, and would be overwritten: choose another name", output)
		}
	}
	return nil
}
