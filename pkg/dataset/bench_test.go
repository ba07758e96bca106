package dataset

import (
	"os"
	"path/filepath"
	"testing"
)

func BenchmarkSonarArchive(b *testing.B) {
	shared := os.Getenv("SOUNDER_SHARED")
	if shared == "" {
		b.Skip("SOUNDER_SHARED is not set")
	}
	for b.Loop() {
		f, err := Open(filepath.Join(shared, "data/sonar/train.npz"), Options{})
		if err != nil {
			b.Fatal(err)
		}
		f.Warnings()
		f.Close()
	}
}
