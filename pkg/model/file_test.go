package model

import (
	"os"
	"testing"

	"example.com/sounder/pkg/dataset"
)

func FuzzParse(f *testing.F) {
	sample, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(sample)
	f.Fuzz(func(t *testing.T, file []byte) {
		if m, err := parse(file); err == nil {
			if y := m.Predict(dataset.NewMatrix(1, len(m.Lowest))); y.Cols != len(EncodedNames(m.Schema.Targets)) {
				t.Errorf("%d outputs for the targets %v", y.Cols, m.Schema.Targets)
			}
		}
	})
}
