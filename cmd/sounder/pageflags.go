package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/report"
)

// pageFlags say where a page and its figures are written.
type pageFlags struct {
	out, figures string
	format       figure.Format
}

func (p *pageFlags) register(cmd *cobra.Command, out string) {
	p.format = figure.PNG
	cmd.Flags().StringVar(&p.out, "out", out, "the HTML `FILE` to write")
	cmd.Flags().StringVar(&p.figures, "figures", "", "a `DIRECTORY` in which to save each figure as well")
	cmd.Flags().Var(oneOf[figure.Format]{&p.format, []figure.Format{figure.PNG, figure.SVG}}, "format", "the format of --figures")
}

// validate keeps a page from replacing data or a model, and long work from ending with nowhere to write.
func (p *pageFlags) validate(cmd *cobra.Command) error {
	if extension := strings.ToLower(filepath.Ext(p.out)); extension != ".html" && extension != ".htm" {
		return badinput.Errorf("--out %s: the name must end in .html (--figures saves pictures)", p.out)
	}
	if cmd.Flags().Changed("format") && p.figures == "" {
		return badinput.Errorf("--format needs --figures")
	}
	if _, err := os.Stat(filepath.Dir(p.out)); err != nil {
		return badinput.Errorf("--out %s: %w", p.out, err)
	}
	return nil
}

func (p *pageFlags) write(page *report.Page) (w written, err error) {
	w.Page = p.out
	if err = page.WriteHTML(p.out); err == nil && p.figures != "" {
		w.Figures, err = page.SaveFigures(p.figures, p.format)
	}
	return w, err
}

type written struct {
	Page    string   `json:"page"`
	Figures []string `json:"figures,omitempty"`
}

func (r written) writeText(w io.Writer) {
	fmt.Fprintf(w, "Wrote %s\n", strings.Join(append([]string{r.Page}, r.Figures...), ", "))
}
