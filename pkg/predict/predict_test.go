package predict

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/npy"
)

const manyRows = 100_000

// doubler predicts y = 2x, and was trained on x from 0 to 90000.
func doubler() *model.Model {
	net := mlp.New(mlp.Shape{Inputs: 1, Activation: mlp.ReLU, Heads: mlp.Heads{{Link: mlp.Linear, Size: 1}}})
	net.Weights[0] = 2
	same := model.Scaling{Centre: []float32{0}, Spread: []float32{1}}
	return &model.Model{Schema: &dataset.Schema{Inputs: []dataset.Column{{Name: "x"}}, Targets: []dataset.Column{{Name: "y"}}},
		Nets: []*mlp.Net{net}, Inputs: same, Outputs: same, Seen: []int{1}, Lowest: []float32{0}, Highest: []float32{90000}}
}

func countingRows(t *testing.T, m *model.Model, keep string) *dataset.Stream {
	text := []byte("id,x\n")
	for i := range manyRows {
		text = fmt.Appendf(text, "r%d,%d\n", i, i)
	}
	path := filepath.Join(t.TempDir(), "rows.csv")
	if err := os.WriteFile(path, text, 0o666); err != nil {
		t.Fatal(err)
	}
	rows, err := dataset.OpenStream(path, dataset.Options{Schema: m.Schema}, keep)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { rows.Close() })
	return rows
}

func TestCSVKeepsManyBatchesInOrder(t *testing.T) {
	const firstOutside = 90901
	m, out := doubler(), new(strings.Builder)
	summary, err := CSV(t.Context(), m, countingRows(t, m, "id"), out)
	if err != nil || summary.Rows != manyRows || summary.Outside != manyRows-firstOutside {
		t.Fatal(summary, err)
	}
	records, err := csv.NewReader(strings.NewReader(out.String())).ReadAll()
	if err != nil || len(records) != 1+manyRows {
		t.Fatal(len(records), err)
	}
	for i, got := range records[1:] {
		if want := []string{strconv.Itoa(2 * i), strconv.Itoa(i / firstOutside), "r" + strconv.Itoa(i)}; !slices.Equal(got, want) {
			t.Fatalf("%v, want %v", got, want)
		}
	}
}

func TestArrayKeepsManyBatchesInOrder(t *testing.T) {
	m := doubler()
	file, err := os.Create(filepath.Join(t.TempDir(), "y.npy"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := Array(t.Context(), m, countingRows(t, m, ""), file); err != nil {
		t.Fatal(err)
	}
	r, err := npy.NewReader(io.NewSectionReader(file, 0, 1<<30))
	if err != nil || !slices.Equal(r.Shape, []int{manyRows, 1}) {
		t.Fatal(r, err)
	}
	y := make([]float32, manyRows)
	if err := npy.Read(r, y); err != nil {
		t.Fatal(err)
	}
	for i, got := range y {
		if got != float32(2*i) {
			t.Fatalf("row %d is %v", i, got)
		}
	}
}

func TestCancellingStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	m := doubler()
	if _, err := CSV(ctx, m, countingRows(t, m, ""), io.Discard); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}
