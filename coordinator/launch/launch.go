// Package launch starts a run on Slurm, SSH hosts or Kubernetes, through those systems' own programs.
package launch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"example.com/sounder/pkg/badinput"
	templates "example.com/sounder/scripts/launch"
)

// Job is the run to launch.
type Job struct {
	// Args is the coordinator's command line, without the program's name and --listen.
	Args []string
	// Run is its directory.
	Run string
	// WorkerArgs are added to each worker's command line.
	WorkerArgs []string
}

func (j Job) coordinator(more ...string) []string { return slices.Concat(j.Args, more) }

func (j Job) worker(more ...string) []string {
	return slices.Concat([]string{"worker"}, more, j.WorkerArgs)
}

// render fills in a template, or one that is defined inside a file.
func render[T any](name string, values T) (string, error) {
	all, err := template.New("").Funcs(template.FuncMap{"word": word, "shell": shell, "json": quote, "args": containerArgs}).ParseFS(templates.Files, "*.tmpl")
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = all.ExecuteTemplate(&text, name, values)
	return text.String(), err
}

// word quotes text for a POSIX shell.
func word(text string) string {
	if plain, _ := regexp.MatchString(`^[\w./:,@%+-][\w./:,@%+=-]*$`, text); plain {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func shell(args []string) string {
	words := make([]string, len(args))
	for i, arg := range args {
		words[i] = word(arg)
	}
	return strings.Join(words, " ")
}

// quote relies on JSON being YAML.
func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// containerArgs doubles each dollar, since Kubernetes would expand $(NAME).
func containerArgs(args []string) string {
	quoted := make([]string, len(args))
	for i, arg := range args {
		quoted[i] = quote(strings.ReplaceAll(arg, "$", "$$"))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// feed runs a program on some input, and returns its output even if it fails.
func feed(ctx context.Context, input string, stderr io.Writer, program string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), stderr
	output, err := cmd.Output()
	return strings.TrimSpace(string(output)), explain(program, err)
}

func explain(program string, err error) error {
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return badinput.Errorf("%s is not on this machine's PATH: launch from one that has it, or use --dry-run", program)
	case err != nil:
		return fmt.Errorf("%s: %w", program, err)
	}
	return nil
}
