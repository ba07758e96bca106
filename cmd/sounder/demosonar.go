package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

func init() { demos = append(demos, newSonarDemo) }

func newSonarDemo() *cobra.Command {
	var rows int
	effort := train.Normal
	cmd := &cobra.Command{
		Use:   "sonar",
		Short: "Replace a ray tracer with a network, and see how close it comes",
		Long: `Simulate 5000 training and 3000 test maps of sound in a shallow sea, train a network on them through local
workers over gRPC, print its score and write a report. Everything goes into a new directory, sonar-demo.
Each step is an ordinary command, and is shown as it runs.`,
		Example: "  sounder demo sonar",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if rows < 2 || rows > maxScenes {
				return badinput.Errorf("--rows must be from 2 to %d", maxScenes)
			}
			began := time.Now()
			dir, err := newDirectory("sonar-demo")
			if err != nil {
				return err
			}
			in := func(name string) string { return filepath.Join(dir, name) }
			result := sonarDemo{Run: in("run"), Report: in("report.html")}
			var training []byte
			for _, args := range [][]string{
				{"simulate", "--rows", strconv.Itoa(rows), "--seed", "1", "--out", in("train.npz")},
				{"simulate", "--rows", strconv.Itoa(rows * testScenes / trainScenes), "--seed", "2", "--out", in("test.npz")},
				{"train", in("train.npz"), "--test", in("test.npz"), "--active", "sonar", "--effort", string(effort),
					"--workers", strconv.Itoa(min(work.DefaultThreads(), 2)), "--out", result.Run},
				{"report", result.Run, "--out", result.Report, "--figures", in("figures")},
			} {
				output, err := runStep(cmd, args)
				if err != nil {
					return err
				} else if args[0] == "train" {
					training = output
				}
			}
			result.Training, result.Seconds = training, time.Since(began).Seconds()
			return printResult(cmd, result)
		},
	}
	cmd.Flags().IntVar(&rows, "rows", trainScenes, "simulate `N` training scenes, and three fifths as many for the test")
	cmd.Flags().Var(oneOf[train.Effort]{&effort, train.Efforts}, "effort", "how much time training spends on accuracy")
	return cmd
}

// newDirectory makes name, or else name-2, name-3 and so on, so that a demo overwrites nothing.
func newDirectory(name string) (string, error) {
	for i, dir := 2, name; ; i, dir = i+1, fmt.Sprint(name, "-", i) {
		if err := os.Mkdir(dir, 0o755); !errors.Is(err, fs.ErrExist) {
			return dir, err
		}
	}
}

// runStep runs another command. It shows the command and its result, or under --json returns the result.
func runStep(cmd *cobra.Command, args []string) ([]byte, error) {
	var output bytes.Buffer
	root, _ := newRoot()
	if wantsJSON(cmd) {
		args = append(args, "--json")
		root.SetOut(&output)
	} else {
		fmt.Fprintf(cmd.OutOrStdout(), "$ sounder %s\n", strings.Join(args, " "))
		defer fmt.Fprintln(cmd.OutOrStdout())
	}
	root.SetArgs(args)
	err := root.ExecuteContext(cmd.Context())
	return output.Bytes(), err
}

type sonarDemo struct {
	Run      string          `json:"run"`
	Report   string          `json:"report"`
	Training json.RawMessage `json:"training"`
	Seconds  float64         `json:"seconds"`
}

func (d sonarDemo) writeText(w io.Writer) {
	fmt.Fprintf(w, "Done in %.0f s. The errors above are in dB. Open %s to see the maps.\n", d.Seconds, d.Report)
}
