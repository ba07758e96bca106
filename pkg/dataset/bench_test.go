package dataset

import (
	"os"
	"testing"
)

// BenchmarkOpen loads the file in SOUNDER_BENCH_FILE, for scripts/bench/tables.py.
func BenchmarkOpen(b *testing.B) {
	path := os.Getenv("SOUNDER_BENCH_FILE")
	if path == "" {
		b.Skip("SOUNDER_BENCH_FILE is not set")
	}
	for b.Loop() {
		f, err := Open(path, Options{})
		if err != nil {
			b.Fatal(err)
		}
		f.Close()
	}
}
