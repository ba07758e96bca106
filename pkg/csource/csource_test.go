package csource

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/internal/modeltest"
	"example.com/sounder/pkg/model"
)

// compile builds a program of the model's source followed by more.
func compile(t *testing.T, m *model.Model, more string, flags ...string) string {
	t.Helper()
	modeltest.Need(t, "gcc", "gcc", "--version")
	var source bytes.Buffer
	if err := Write(&source, m, "wing"); err != nil {
		t.Fatal(err)
	}
	program := filepath.Join(t.TempDir(), "wing.exe")
	gcc := exec.CommandContext(t.Context(), "gcc", append(flags, "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-o", program, "-xc", "-", "-lm")...)
	gcc.Stdin, gcc.Stderr = strings.NewReader(source.String()+more), os.Stderr
	if err := gcc.Run(); err != nil {
		t.Fatal(err)
	}
	return program
}

func TestCompiledSourceAgreesWithPredict(t *testing.T) {
	x := modeltest.Rows(300)
	for name, m := range modeltest.Models() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			program := exec.CommandContext(t.Context(), compile(t, m, "", "-DWING_MAIN", "-O1"))
			program.Stdin = strings.NewReader(modeltest.Text(x))
			out, err := program.Output()
			if err != nil {
				t.Fatal(err)
			}
			modeltest.Agree(t, m, x, string(out))
		})
	}
}

func TestNamesStayText(t *testing.T) {
	m := modeltest.Models()["classes"]
	const printNames = "#include <stdio.h>\nint main(void) { for (int j = 0; j < WING_OUTPUTS; j++) printf(\"%s|\", wing_output_names[j]); }\n"
	out, err := exec.CommandContext(t.Context(), compile(t, m, printNames)).Output()
	if want := strings.Join(model.EncodedNames(m.Schema.Targets), "|") + "|"; err != nil || string(out) != want {
		t.Errorf("got %q, %v, want %q", out, err, want)
	}
	for _, name := range []string{"", "2x", "a b", "a\n"} {
		if err := Write(io.Discard, m, name); !badinput.Is(err) {
			t.Errorf("the name %q gave %v", name, err)
		}
	}
}
