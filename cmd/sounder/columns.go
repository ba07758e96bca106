package main

import (
	"io"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
)

// newColumns aligns tab-separated lines, once flushed.
func newColumns(w io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(w, 0, 0, 2, ' ', 0) }

// printable quotes a user's text if it could break a line or steer the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strconv.Quote(text)
	}
	return text
}
