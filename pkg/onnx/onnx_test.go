package onnx

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/internal/modeltest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func write(t *testing.T, path string, content []byte) string {
	t.Helper()
	if err := os.WriteFile(path, content, 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestOnnxruntimeAgreesWithPredict(t *testing.T) {
	python := cmp.Or(os.Getenv("SOUNDER_PYTHON"), "python3")
	modeltest.Need(t, "onnx and onnxruntime in $SOUNDER_PYTHON", python, "-c", "import onnx, onnxruntime")
	dir, x, models := t.TempDir(), modeltest.Rows(300), modeltest.Models()
	write(t, filepath.Join(dir, "rows.txt"), []byte(modeltest.Text(x)))
	for name, m := range models {
		write(t, filepath.Join(dir, name+".onnx"), must(Export(m)))
	}
	if out, err := exec.CommandContext(t.Context(), python, "testdata/run.py", dir).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	for name, m := range models {
		t.Run(name, func(t *testing.T) {
			modeltest.Agree(t, m, x, string(must(os.ReadFile(filepath.Join(dir, name+".txt")))))
		})
	}
}

func TestAnExportComesBackWhole(t *testing.T) {
	for name, m := range modeltest.Models() {
		file := must(Export(m))
		if back, err := parse(file, nil); err != nil || !reflect.DeepEqual(back, m) {
			t.Errorf("%s came back changed: %v", name, err)
		}
		if _, err := parse(bytes.Replace(file, []byte("Sub"), []byte("Add"), 1), nil); err == nil {
			t.Errorf("%s was taken at its word after an edit to its graph", name)
		}
	}
}

func TestImportsAgreeWithTheirLibraries(t *testing.T) {
	x, rows := dataset.NewMatrix(12, 3), bytes.NewReader(must(os.ReadFile("testdata/rows.txt")))
	for i := range x.Data {
		must(fmt.Fscan(rows, &x.Data[i]))
	}
	for name, levels := range map[string][]string{
		"torch_relu": nil, "torch_dynamo": nil, "torch_norm": {"0", "1", "2"}, "torch_pair": {"0", "1"},
		"sklearn_numbers": nil, "sklearn_double": nil, "sklearn_classes": {"cod", "eel", "ray"}, "sklearn_binary": {"3", "7"},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := Load("testdata/" + name + ".onnx")
			if err != nil {
				t.Fatal(err)
			}
			modeltest.Agree(t, m, x, string(must(os.ReadFile("testdata/"+name+".txt"))))
			if got := m.Schema.Targets[0].Levels; !slices.Equal(got, levels) {
				t.Errorf("the classes are %q, want %q", got, levels)
			}
		})
	}
}

func TestWhatCannotBeImportedSaysWhy(t *testing.T) {
	dir, whole := t.TempDir(), must(os.ReadFile("testdata/torch_dynamo.onnx"))
	write(t, filepath.Join(dir, "ch_dynamo.onnx.data"), must(os.ReadFile("testdata/torch_dynamo.onnx.data")))
	inner := filepath.Join(dir, "inner")
	if err := os.Mkdir(inner, 0o755); err != nil {
		t.Fatal(err)
	}
	outside := bytes.ReplaceAll(whole, []byte("torch_dynamo"), []byte("../ch_dynamo"))
	for path, why := range map[string]string{
		"testdata/refused_mixed.onnx":                                  "mixes relu and tanh",
		"testdata/refused_residual.onnx":                               `"Add" node`,
		"testdata/refused_leaky.onnx":                                  `"LeakyRelu" node`,
		"testdata/refused_bounded.onnx":                                "ends in tanh",
		"testdata/rows.txt":                                            "not an ONNX file",
		write(t, filepath.Join(dir, "empty.onnx"), nil):                "not an ONNX file",
		write(t, filepath.Join(dir, "cut.onnx"), whole[:len(whole)/2]): "cut short",
		write(t, filepath.Join(dir, "alone.onnx"), whole):              "torch_dynamo.onnx.data",
		write(t, filepath.Join(inner, "outside.onnx"), outside):        "same directory",
	} {
		if _, err := Load(path); !badinput.Is(err) || !strings.Contains(err.Error(), why) {
			t.Errorf("%s: got %v, want %q", path, err, why)
		}
	}
}

func FuzzImport(f *testing.F) {
	for _, path := range must(filepath.Glob("testdata/*.onnx")) {
		f.Add(must(os.ReadFile(path)))
	}
	f.Add(must(Export(modeltest.Models()["classes"])))
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := parse(file, os.DirFS("testdata"))
		if err != nil {
			return
		}
		m.Predict(dataset.NewMatrix(1, len(m.Lowest)))
		if _, err := Export(m); err != nil {
			t.Errorf("an imported model cannot be exported: %v", err)
		}
	})
}
