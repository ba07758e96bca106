package main

import (
	"encoding/json"
	"io"

	"github.com/spf13/cobra"
)

// result is what a command prints: its fields under --json, and its text otherwise.
type result interface {
	writeText(w io.Writer)
}

func wantsJSON(cmd *cobra.Command) bool {
	return cmd.Flag("json").Value.String() == "true"
}

func printResult(cmd *cobra.Command, r result) error {
	if wantsJSON(cmd) {
		return json.NewEncoder(cmd.OutOrStdout()).Encode(r)
	}
	r.writeText(cmd.OutOrStdout())
	return nil
}
