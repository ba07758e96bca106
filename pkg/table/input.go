package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/klauspost/compress/gzip"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/internal/scratch"
)

const (
	// Stdin is the path that stands for standard input.
	Stdin = "-"

	gzipMagic = "\x1f\x8b"
	zipMagic  = "PK\x03\x04"
	// peekBytes is how much of a file is looked at to tell its format and separator.
	peekBytes = 256 << 10
	// maxCopyBytes limits the copy that is made of a piped or gzipped file that cannot be read in order.
	maxCopyBytes = 64 << 30
)

// Input is an open file, unwrapped from gzip, whose format is still to be decided from its content.
type Input struct {
	// Path names the file in messages.
	Path   string
	stream *bufio.Reader
	// file is set when the stream's bytes can also be read by offset.
	file    *io.SectionReader
	closers []io.Closer
}

// OpenInput opens a path, or standard input for Stdin.
func OpenInput(path string) (*Input, error) {
	if path == Stdin {
		return NewInput("standard input", os.Stdin)
	}
	f, err := os.Open(path)
	if err != nil {
		return nil, badinput.Errorf("cannot read %s: %w", path, errors.Unwrap(err))
	}
	in := &Input{Path: path, closers: []io.Closer{f}}
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		in.file = io.NewSectionReader(f, 0, info.Size())
	}
	return in.start(f)
}

// NewInput reads from r, which messages call name.
func NewInput(name string, r io.Reader) (*Input, error) { return (&Input{Path: name}).start(r) }

func (in *Input) start(r io.Reader) (*Input, error) {
	in.stream = bufio.NewReaderSize(r, peekBytes)
	_, err := in.stream.Peek(1)
	if err == nil && in.startsWith(gzipMagic) {
		in.file = nil
		if r, err = gzip.NewReader(in.stream); err == nil {
			in.stream = bufio.NewReaderSize(r, peekBytes)
		}
	}
	switch {
	case err == nil:
		return in, nil
	case errors.Is(err, io.EOF):
		err = errors.New("it is empty")
	case errors.Unwrap(err) != nil:
		err = errors.Unwrap(err)
	}
	in.Close()
	return nil, badinput.Errorf("cannot read %s: %w", in.Path, err)
}

func (in *Input) startsWith(magic string) bool {
	start, _ := in.stream.Peek(len(magic))
	return bytes.Equal(start, []byte(magic))
}

// IsZip reports whether the file is a zip archive, as workbooks and NumPy's archives are.
func (in *Input) IsZip() bool { return in.startsWith(zipMagic) }

// Whole gives the content by offset, from a temporary copy if it is piped or gzipped.
func (in *Input) Whole() (*io.SectionReader, error) {
	if in.file != nil {
		return in.file, nil
	}
	copied, err := scratch.New("")
	if err != nil {
		return nil, err
	}
	in.closers = append(in.closers, copied)
	size, err := io.Copy(copied, io.LimitReader(in.stream, maxCopyBytes))
	switch _, failedWrite := errors.AsType[*os.PathError](err); {
	case failedWrite:
		return nil, err
	case err != nil:
		return nil, badinput.Errorf("%s is truncated or damaged: %w", in.Path, err)
	case size == maxCopyBytes:
		return nil, badinput.Errorf("%s is over the limit of %d GB for a piped or gzipped archive: give it as a plain file", in.Path, maxCopyBytes>>30)
	}
	in.file = io.NewSectionReader(copied, 0, size)
	in.stream.Reset(io.NewSectionReader(copied, 0, size))
	return in.file, nil
}

// Close releases the file.
func (in *Input) Close() error {
	closers := in.closers
	in.closers = nil
	return closeAll(closers)
}
