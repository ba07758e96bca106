package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

const checkout = "../.."

var (
	runnableBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```")
	anyBlock      = regexp.MustCompile("(?ms)^```\\w*\n(.*?)^```")
	localLink     = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	heading       = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnchor   = regexp.MustCompile(`[^\w -]`)
	invocation    = regexp.MustCompile(`(?m)^\W*sounder ([^|>&#(\n]*)`)
	quoted        = regexp.MustCompile(`'[^']*'|"[^"]*"`)
)

// manual returns the text of each page, by its path.
func manual(t *testing.T) map[string]string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(checkout, "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(checkout, "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = string(text)
	}
	return pages
}

// TestManualRuns runs each page's sh blocks in order, beside a copy of the examples.
// TestMain has put this binary on the PATH as sounder.
func TestManualRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("the manual's commands are too slow for a short run")
	}
	for path, text := range manual(t) {
		var script strings.Builder
		for _, block := range runnableBlock.FindAllStringSubmatch(text, -1) {
			script.WriteString(block[1])
		}
		if script.Len() == 0 {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			bash := exec.CommandContext(t.Context(), "bash", "-exo", "pipefail", "-c", script.String())
			bash.Dir = t.TempDir()
			if err := os.CopyFS(filepath.Join(bash.Dir, "examples"), os.DirFS(filepath.Join(checkout, "examples"))); err != nil {
				t.Fatal(err)
			}
			if output, err := bash.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
		})
	}
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, text := range pages {
		for _, link := range localLink.FindAllStringSubmatch(anyBlock.ReplaceAllString(text, ""), -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !hasAnchor(pages[target], link[2]) {
				t.Errorf("%s: the link %s is broken", path, link[0])
			}
		}
	}
}

func hasAnchor(page, anchor string) bool {
	for _, title := range heading.FindAllStringSubmatch(page, -1) {
		if strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}

// Commands that need a cluster or minutes of work cannot be run, but their flags can be looked up.
func TestExamplesUseRealCommandsAndFlags(t *testing.T) {
	root, _ := newRoot()
	root.InitDefaultCompletionCmd()
	var examples []string
	for _, text := range manual(t) {
		for _, block := range anyBlock.FindAllString(text, -1) {
			if !strings.HasPrefix(block, "```text") {
				examples = append(examples, block)
			}
		}
	}
	var collect func(*cobra.Command)
	collect = func(cmd *cobra.Command) {
		if cmd.Example == "" && !cmd.HasSubCommands() && !cmd.Hidden && cmd.Parent().Name() != "completion" {
			t.Errorf("the help of %s has no example", cmd.CommandPath())
		}
		examples = append(examples, cmd.Example)
		for _, below := range cmd.Commands() {
			collect(below)
		}
	}
	collect(root)
	for _, line := range invocation.FindAllStringSubmatch(strings.ReplaceAll(strings.Join(examples, "\n"), "\\\n", " "), -1) {
		fresh, _ := newRoot()
		fresh.InitDefaultCompletionCmd()
		cmd, words, err := fresh.Find(strings.Fields(quoted.ReplaceAllString(line[1], "x")))
		if err == nil {
			cmd.InitDefaultHelpFlag()
			err = cmd.ParseFlags(words)
		}
		if err != nil && strings.HasPrefix(err.Error(), "unknown") {
			t.Errorf("sounder %s: %v", line[1], err)
		}
	}
}
