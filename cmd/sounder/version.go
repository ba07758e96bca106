package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/work"
)

func init() { commands = append(commands, newVersionCommand) }

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version, and the kernels that this processor gets",
		Example: "  sounder version --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			kernels := work.Kernels()
			return printResult(cmd, build{version(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH, kernels[len(kernels)-1]})
		},
	}
}

// version is the tag or commit that the Go command stamped on the binary.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

type build struct {
	Version  string      `json:"version"`
	Go       string      `json:"go"`
	Platform string      `json:"platform"`
	Kernels  work.Kernel `json:"kernels"`
}

func (b build) writeText(w io.Writer) {
	fmt.Fprintf(w, "sounder %s (%s, %s, %s kernels)\n", b.Version, b.Go, b.Platform, b.Kernels)
}
