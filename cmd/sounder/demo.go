package main

import "github.com/spf13/cobra"

// demos and experiments hold the subcommands of demo and reproduce. Each file adds its own.
var demos, experiments []func() *cobra.Command

func init() {
	commands = append(commands,
		func() *cobra.Command {
			return newGroup("demo", "See Sounder work, from nothing to a picture", "  sounder demo sonar", demos)
		},
		func() *cobra.Command {
			return newGroup("reproduce", "Repeat an experiment from the papers", "  sounder reproduce dont-care", experiments)
		})
}

func newGroup(name, short, example string, members []func() *cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use: name, Short: short, Example: example,
		// Without these, cobra answers a mistyped member with the help and success.
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	for _, build := range members {
		group.AddCommand(build())
	}
	return group
}
