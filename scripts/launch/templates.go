// Package templates holds what 'sounder launch' submits, so that the binary needs no other file.
package templates

import "embed"

// Files has a text/template for each system.
//
//go:embed *.tmpl
var Files embed.FS
