package train_test

import (
	"fmt"
	"testing"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/noise"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

// BenchmarkClassic times 100 rounds on one thread, for the shapes of a map and of a table.
func BenchmarkClassic(b *testing.B) {
	for _, outputs := range []int{1500, 1} {
		b.Run(fmt.Sprint(outputs, " outputs"), func(b *testing.B) {
			data := dataset.NewSet(dataset.NewMatrix(2000, 28), dataset.NewMatrix(2000, outputs))
			noise.Key(1).Fill(data.X.Data)
			noise.Key(2).Fill(data.Y.Data)
			p, err := train.Prepare(data, train.Options{Method: search.Classic, Rounds: 100})
			if err != nil {
				b.Fatal(err)
			}
			blocks, err := p.Blocks(b.Context(), data, p.Rows, nil)
			trainer := train.Trainer{Threads: work.NewThreads(1)}
			defer trainer.Threads.Close()
			for err == nil && b.Loop() {
				_, err = trainer.Fit(b.Context(), p.Job("timed", blocks))
			}
			if err != nil {
				b.Fatal(err)
			}
		})
	}
}
