package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/csource"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/onnx"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/table"
)

func init() { commands = append(commands, newExportCommand) }

func newExportCommand() *cobra.Command {
	var out, format, name string
	cmd := &cobra.Command{
		Use:   "export RUN --out FILE",
		Short: "Write a model, with its scaling, as an ONNX graph or as one C file",
		Example: `  sounder export run --format onnx --out wing.onnx
  sounder export run --format c --name wing --out wing.c`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := rundir.LoadModel(args[0])
			if err != nil {
				return err
			}
			if err := atomicfile.SpareInputs(out, args[0], rundir.ModelPath(args[0])); err != nil {
				return err
			}
			result := exported{File: out, Format: cmp.Or(format, strings.ToLower(strings.TrimPrefix(filepath.Ext(out), "."))),
				Inputs: model.EncodedNames(m.Schema.Inputs), Outputs: model.EncodedNames(m.Schema.Targets)}
			content, err := export(m, result.Format, name)
			if err != nil {
				return err
			}
			if err := atomicfile.WriteBytes(out, 0o644, content); err != nil {
				return err
			}
			return printResult(cmd, result)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `FILE` to write")
	cmd.Flags().Var(oneOf[string]{&format, []string{"onnx", "c"}}, "format", "what to write (default: by the extension of --out)")
	cmd.Flags().StringVar(&name, "name", "model", "the `PREFIX` of the names in a C file, as in model_predict")
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func export(m *model.Model, format, name string) ([]byte, error) {
	switch format {
	case "onnx":
		return onnx.Export(m)
	case "c":
		var source bytes.Buffer
		err := csource.Write(&source, m, name)
		return source.Bytes(), err
	}
	return nil, badinput.Errorf("give --format onnx or --format c")
}

type exported struct {
	File    string   `json:"file"`
	Format  string   `json:"format"`
	Inputs  []string `json:"inputs"`
	Outputs []string `json:"outputs"`
}

func (e exported) writeText(w io.Writer) {
	fmt.Fprintf(w, "Wrote %s\ninputs (%d): %s\noutputs (%d): %s\n", e.File, len(e.Inputs), table.List(e.Inputs), len(e.Outputs), table.List(e.Outputs))
}
