package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"example.com/sounder/pkg/badinput"
)

func TestFailedWriteLeavesTheOldFileAlone(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "out")
	if err := WriteBytes(path, 0o666, []byte("old")); err != nil {
		t.Fatal(err)
	}
	failure := errors.New("disk on fire")
	err := Write(path, 0o666, func(f *os.File) error {
		_, _ = f.WriteString("half")
		return failure
	})
	content, _ := os.ReadFile(path)
	entries, _ := os.ReadDir(dir)
	if !errors.Is(err, failure) || string(content) != "old" || len(entries) != 1 {
		t.Errorf("error %v, content %q, %d files", err, content, len(entries))
	}
}

func TestBadDestinationsAreTheUsersToMend(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "absent", "out")} {
		if err := WriteBytes(path, 0o666, nil); !badinput.Is(err) {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestSpareInputsSeesThroughLinks(t *testing.T) {
	dir := t.TempDir()
	input, link := filepath.Join(dir, "in"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(input, nil, 0o666), os.Link(input, link)); err != nil {
		t.Fatal(err)
	}
	if err := SpareInputs(link, "absent", input); !badinput.Is(err) {
		t.Errorf("a link to the input: %v", err)
	}
	if err := SpareInputs(filepath.Join(dir, "new"), input); err != nil {
		t.Errorf("a new name: %v", err)
	}
}
