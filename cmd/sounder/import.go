package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/model"
	"example.com/sounder/pkg/onnx"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/train"
)

func init() { commands = append(commands, newImportCommand) }

func newImportCommand() *cobra.Command {
	var (
		out, path string
		data      dataFlags
	)
	cmd := &cobra.Command{
		Use:   "import FILE.onnx --out RUN",
		Short: "Read a plain network from PyTorch or scikit-learn, to predict, invert or go on training",
		Example: `  sounder import net.onnx --out run
  sounder import net.onnx --data wing.csv --target lift,drag --out run`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := rundir.CheckFree(out); err != nil {
				return err
			}
			m, err := onnx.Load(args[0])
			if err == nil && path != "" {
				m, err = adopt(cmd, m, path, data.options())
			}
			if err != nil {
				return err
			}
			run, err := rundir.Create(out, rundir.Settings{Data: absolute(path), Reading: data.options()})
			if err != nil {
				return err
			}
			if err := errors.Join(run.Finish(m), run.Close()); err != nil {
				return err
			}
			return printResult(cmd, imported{rundir.ModelPath(out), layerSizes(&m.Nets[0].Shape), m.Nets[0].Activation, m.Imported})
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the new `RUN` directory")
	cmd.Flags().StringVar(&path, "data", "", "the `DATA` that the network was trained on, which gives its columns names and ranges")
	data.register(cmd)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func adopt(cmd *cobra.Command, m *model.Model, path string, reading dataset.Options) (*model.Model, error) {
	data, err := dataset.Open(path, readingFor(m, reading))
	if err != nil {
		return nil, err
	}
	defer data.Close()
	printWarnings(cmd, path, data.Warnings())
	return train.Adopt(m, data)
}

type imported struct {
	Model      string         `json:"model"`
	Network    string         `json:"network"`
	Activation mlp.Activation `json:"activation"`
	Nameless   bool           `json:"nameless"`
}

func (i imported) writeText(w io.Writer) {
	fmt.Fprintf(w, "Imported a %s network with %s units, and saved %s\n", i.Network, i.Activation, i.Model)
	if i.Nameless {
		fmt.Fprintln(w, "Its columns are x1, x2, ... and y1, ..., with unknown ranges. Import it with --data to give them names and ranges.")
	}
}
