// Command sounder trains small networks by random search, on one machine or many.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/badinput"
)

const (
	exitFailure  = 1
	exitBadInput = 2
)

// commands holds a constructor for each subcommand. Each file adds its own.
var commands []func() *cobra.Command

func main() { os.Exit(execute()) }

func execute() int {
	defer runtime.KeepAlive(paceCollector())
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process at once.
	context.AfterFunc(ctx, stop)

	root, parsed := newRoot()
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case !*parsed:
		fmt.Fprintf(os.Stderr, "sounder: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
		return exitBadInput
	}
	fmt.Fprintf(os.Stderr, "sounder: %v\n", err)
	if badinput.Is(err) {
		return exitBadInput
	}
	return exitFailure
}

// newRoot also returns a flag that turns true once the command line has been accepted,
// since cobra does not tell its own errors from a command's.
func newRoot() (*cobra.Command, *bool) {
	parsed := new(bool)
	root := &cobra.Command{
		Use:           "sounder",
		Short:         "Replace a slow simulator with a small network, trained by distributed random search",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := cmd.ValidateRequiredFlags(); err != nil {
				return err
			}
			if err := cmd.ValidateFlagGroups(); err != nil {
				return err
			}
			*parsed = true
			return nil
		},
	}
	root.PersistentFlags().Bool("json", false, "print the result as one JSON object, and logs as JSON lines")
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	return root, parsed
}
