package npy

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zip"
)

const (
	extension = ".npy"
	// maxInflation is above the most that deflate can expand its input.
	maxInflation = 1100
)

// Archive is an .npz file.
type Archive struct {
	members []*zip.File
	size    int64
}

// OpenArchive reads the directory of a zip file, which may turn out to hold no arrays.
func OpenArchive(r io.ReaderAt, size int64) (*Archive, error) {
	z, err := zip.NewReader(r, size)
	if err != nil {
		return nil, errors.New("the archive is truncated or damaged: copy or save it again")
	}
	a := &Archive{size: size}
	for _, member := range z.File {
		if strings.HasSuffix(member.Name, extension) {
			a.members = append(a.members, member)
		}
	}
	return a, nil
}

// Names lists the arrays.
func (a *Archive) Names() []string {
	names := make([]string, len(a.members))
	for i, member := range a.members {
		names[i] = strings.TrimSuffix(member.Name, extension)
	}
	return names
}

// Array starts to read the array at that index of Names. Many may be read at once.
func (a *Archive) Array(index int) (*Reader, error) {
	member := a.members[index]
	content, err := member.Open()
	if err != nil {
		return nil, err
	}
	r, err := NewReader(content)
	if err != nil {
		return nil, err
	}
	if needed := int64(r.unread * r.element.size); uint64(needed) > member.UncompressedSize64 || needed/maxInflation > a.size {
		return nil, fmt.Errorf("%w (its shape is %v)", errTruncated, r.Shape)
	}
	return r, nil
}
