// Package report describes a run as one HTML page that needs no other file, no network and no script.
package report

import (
	"bytes"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/figure"
)

// Page is a document. Its strings are plain text, whatever they hold.
type Page struct {
	Title, Lead string
	Sections    []Section
}

// Section is a heading over some text, tables and a figure, each of which may be left out.
type Section struct {
	// Heading also names the figure's file, so it holds none of the user's text.
	Heading, Text string
	Tables        []Table
	Figure        figure.Figure
}

// Table has a label in the first cell of each row. One with no Header lists facts.
type Table struct {
	Header []string
	Rows   [][]string
}

// Add appends a row.
func (t *Table) Add(cells ...string) { t.Rows = append(t.Rows, cells) }

// WriteText writes the table in aligned columns.
func (t Table) WriteText(w io.Writer) {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range append([][]string{t.Header}, t.Rows...) {
		fmt.Fprintln(aligned, strings.Join(row, "\t"))
	}
	aligned.Flush()
}

//go:embed page.html
var layout string

// WriteHTML writes the page to a file, whole or not at all.
func (p *Page) WriteHTML(path string) error {
	type section struct {
		Section
		Picture template.URL
	}
	sections := make([]section, len(p.Sections))
	var drawing errgroup.Group
	for i, s := range p.Sections {
		if sections[i].Section = s; len(s.Figure.Panels) == 0 {
			continue
		}
		drawing.Go(func() error {
			picture, err := s.Figure.Render(figure.SVG)
			sections[i].Picture = template.URL("data:image/svg+xml;base64," + base64.StdEncoding.EncodeToString(picture))
			return err
		})
	}
	if err := drawing.Wait(); err != nil {
		return err
	}
	var text bytes.Buffer
	err := template.Must(template.New("page").Parse(layout)).Execute(&text, struct {
		Title, Lead string
		Sections    []section
	}{p.Title, p.Lead, sections})
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, 0o644, text.Bytes())
}

// SaveFigures writes each figure into a directory, under its section's heading, and returns the paths.
func (p *Page) SaveFigures(dir string, format figure.Format) ([]string, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, badinput.Mark(err)
	}
	var paths []string
	var drawing errgroup.Group
	for _, s := range p.Sections {
		if len(s.Figure.Panels) > 0 {
			path := filepath.Join(dir, strings.ToLower(strings.ReplaceAll(s.Heading, " ", "-"))+"."+string(format))
			paths = append(paths, path)
			drawing.Go(func() error { return s.Figure.Save(path) })
		}
	}
	return paths, drawing.Wait()
}
