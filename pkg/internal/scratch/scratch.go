// Package scratch makes private temporary files that not even a killed process leaves behind.
package scratch

import (
	"errors"
	"os"
)

// File is a temporary file that goes when it is closed.
type File struct {
	*os.File
	unlinked bool
}

// New makes a file in dir, or in the system's temporary directory if dir is empty.
func New(dir string) (*File, error) {
	f, err := os.CreateTemp(dir, "sounder-")
	if err != nil {
		return nil, err
	}
	// Windows lets a file be unlinked only after it is closed.
	return &File{f, os.Remove(f.Name()) == nil}, nil
}

// Close implements io.Closer.
func (f *File) Close() error {
	err := f.File.Close()
	if f.unlinked {
		return err
	}
	return errors.Join(err, os.Remove(f.Name()))
}
