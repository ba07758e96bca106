package main

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/table"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

// quickRehearsal is the most labels, times inputs and outputs, that are rehearsed unasked.
const quickRehearsal = 1500

func newQueryStatusCommand() *cobra.Command {
	var rehearsals int
	var out string
	cmd := &cobra.Command{
		Use:   "status RUN",
		Short: "Show how a campaign is going, and whether it beats random sampling",
		Long: `Show what a campaign has spent and learnt. It may be running.

The comparison with random sampling costs no oracle calls: the campaign's own model stands in for the
oracle, and both ways of asking are rehearsed against it with as many labels as there are so far.`,
		Example: `  sounder query status run
  sounder query status run --rehearsals 0 --answers answers.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			ledger, err := query.Read(args[0])
			if err != nil {
				return err
			}
			if err := writeAnswers(ledger, out); err != nil {
				return err
			}
			status := campaignStatus{Status: ledger.Status(), classes: ledger.Classifies()}
			if !cmd.Flags().Changed("rehearsals") && len(ledger.Labelled())*(len(ledger.Plan.Inputs)+len(ledger.Outputs)) > quickRehearsal {
				rehearsals, status.tooLarge = 0, true
			}
			if truth := query.Latest(args[0]); truth != nil && rehearsals > 0 && len(ledger.Fits) > 1 {
				trainer := &train.Trainer{Threads: work.NewThreads(0)}
				defer trainer.Threads.Close()
				if status.Rehearsal, err = ledger.Rehearse(cmd.Context(), trainer, truth, rehearsals); err != nil {
					return err
				}
			}
			return printResult(cmd, status)
		},
	}
	cmd.Flags().IntVar(&rehearsals, "rehearsals", 3, "compare with random sampling `N` times (none by default for a large campaign)")
	cmd.Flags().StringVar(&out, "answers", "", "also write every answer to a new .csv `FILE`")
	return cmd
}

func writeAnswers(ledger *query.Ledger, path string) error {
	if path == "" {
		return nil
	} else if _, err := os.Stat(path); err == nil || !strings.EqualFold(filepath.Ext(path), ".csv") {
		return badinput.Errorf("--answers %s must be a new file that ends in .csv", path)
	}
	return atomicfile.Write(path, 0o666, func(file *os.File) error { return ledger.WriteSheet(file, ledger.Labelled()) })
}

type campaignStatus struct {
	query.Status
	Rehearsal         *query.Rehearsal `json:"rehearsal,omitempty"`
	classes, tooLarge bool
}

func (s campaignStatus) writeCounts(w io.Writer) {
	fmt.Fprintf(w, "Sent %d of %d rows: %d answered", s.Spent, s.Budget, s.Answered)
	for _, part := range []struct {
		count int
		text  string
	}{{s.Undefined, "of them undefined"}, {s.Failed, "failed"}, {s.Open, "open"}, {s.Given, "more given"}} {
		if part.count > 0 {
			fmt.Fprintf(w, ", %d %s", part.count, part.text)
		}
	}
	fmt.Fprintln(w)
	var classes []string
	for _, label := range slices.SortedFunc(maps.Keys(s.Classes), dataset.CompareLabels) {
		classes = append(classes, fmt.Sprintf("%d of %s", s.Classes[label], table.Quote(label)))
	}
	if len(classes) == 1 {
		fmt.Fprintf(w, "Only one class has been seen (%s), so no boundary is known\n", classes[0])
	} else if len(classes) > 1 {
		fmt.Fprintf(w, "Classes: %s\n", strings.Join(classes, ", "))
	}
	if s.LastError != "" {
		fmt.Fprintf(w, "Last failure: %.300q\n", s.LastError)
	}
}

func (s campaignStatus) errorText(value *float64) string {
	switch {
	case value == nil:
		return "-"
	case s.classes:
		return fmt.Sprintf("%.1f%%", 100**value)
	}
	return fmt.Sprintf("%.3g", *value)
}

func (s campaignStatus) writeText(w io.Writer) {
	s.writeCounts(w)
	if len(s.Rounds) > 0 {
		rows := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
		fmt.Fprintln(rows, "\n  round\tlabels\tpenalty\theld-out error: at random rows\tat chosen rows")
		for _, fit := range s.Rounds {
			fmt.Fprintf(rows, "  %d\t%d\t%.2g\t%s\t%s\n", fit.Round, fit.Labels, fit.Penalty, s.errorText(fit.AtRandom), s.errorText(fit.AtChosen))
		}
		rows.Flush()
	}
	if r := s.Rehearsal; r != nil {
		fmt.Fprintf(w, "\nRehearsed with the model as oracle, %d labels leave an error of %s by queries and %s by random sampling.\nQueries won %d of %s.\n",
			r.Labels, s.errorText(&r.Queries), s.errorText(&r.Random), r.Wins, table.Count(r.Runs, "rehearsal"))
	} else if s.tooLarge {
		fmt.Fprintln(w, "\nTo compare with random sampling, give --rehearsals 3. Each trains as much as two campaigns.")
	}
}
