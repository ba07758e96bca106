// Package sounderv1 is the protocol between a coordinator and its workers.
package sounderv1

//go:generate go -C ../../.. tool -modfile=tools/go.mod buf generate --template proto/buf.gen.yaml
