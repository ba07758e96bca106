package npy

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func open(t *testing.T, content []byte) *Archive {
	t.Helper()
	a, err := OpenArchive(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		t.Fatal(err)
	}
	return a
}

// readAll reads in pieces that fit neither rows nor the decoder's groups of four.
func readAll(a *Archive, index int) ([]float32, error) {
	r, err := a.Array(index)
	if err != nil {
		return nil, err
	}
	values := make([]float32, r.Rows()*r.Cols())
	for piece := range slices.Chunk(values, 7) {
		if err := Read(r, piece); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func ramp(from float32) []float32 {
	values := make([]float32, 24)
	for i := range values {
		values[i] = from + float32(i)
	}
	return values
}

func TestEveryTypeAndOrderThatNumPyWrites(t *testing.T) {
	a := open(t, readFile(t, "testdata/types.npz"))
	if len(a.Names()) != 49 {
		t.Fatalf("%d arrays", len(a.Names()))
	}
	for i, name := range a.Names() {
		want := ramp(-5)
		if name[0] == 'u' {
			want = ramp(0)
		} else if name == "b1" {
			want = slices.Repeat([]float32{0, 1}, 12)
		}
		if got, err := readAll(a, i); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestArraysThatAreNotRowsOfNumbersSayWhy(t *testing.T) {
	a := open(t, readFile(t, "testdata/refused.npz"))
	causes := map[string]string{
		"text": "not a real number", "complex": "not a real number", "objects": "Python objects",
		"fields": "named fields", "scalar": "single number", "hollow": "a row must hold 1 to",
	}
	for i, name := range a.Names() {
		if _, err := a.Array(i); err == nil || !strings.Contains(err.Error(), causes[name]) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	whole := readFile(t, "testdata/written.npy")
	for length := range len(whole) {
		r, err := NewReader(bytes.NewReader(whole[:length]))
		if err == nil {
			err = Read(r, make([]float64, 24))
		}
		if err == nil || !strings.Contains(err.Error(), "truncated") {
			t.Fatalf("cut to %d bytes: %v", length, err)
		}
	}
}

func TestWriterMatchesNumPy(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "out.npy"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	w := NewWriter(f, 6)
	for piece := range slices.Chunk(ramp(-5), 5) {
		_ = w.Write(piece)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if got, want := readFile(t, f.Name()), readFile(t, "testdata/written.npy"); !bytes.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestArchiveRoundTripAndChecksum(t *testing.T) {
	var file bytes.Buffer
	w := NewArchiveWriter(&file)
	array, _ := w.Add("y", 4, 3, 2)
	_ = array.Write(ramp(1))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	if got, err := readAll(open(t, file.Bytes()), 0); err != nil || !slices.Equal(got, ramp(1)) {
		t.Fatalf("%v, %v", got, err)
	}
	file.Bytes()[bytes.Index(file.Bytes(), []byte(Magic))+130] ^= 1
	if _, err := readAll(open(t, file.Bytes()), 0); err == nil {
		t.Error("a flipped bit went unnoticed")
	}
}

func TestUnfilledArrayIsAnError(t *testing.T) {
	w := NewArchiveWriter(io.Discard)
	array, _ := w.Add("x", 25)
	_ = array.Write(ramp(0))
	if w.Close() == nil {
		t.Error("24 numbers filled an array of 25")
	}
}

func FuzzReader(f *testing.F) {
	whole := readFile(f, "testdata/written.npy")
	f.Add(whole)
	f.Add(bytes.Replace(whole, []byte("False"), []byte("True "), 1))
	f.Fuzz(func(t *testing.T, content []byte) {
		r, err := NewReader(bytes.NewReader(content))
		if err != nil {
			return
		}
		values := make([]float32, min(r.Rows()*r.Cols(), 1<<12))
		if Read(r, values) == nil && len(values) > len(content) {
			t.Errorf("%d numbers came from %d bytes", len(values), len(content))
		}
	})
}
