package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/sounder/pkg/score"
	"example.com/sounder/pkg/table"
)

// writeHeadline writes one line of scores, such as "Test: RMS 3.6 on 3000 rows".
func writeHeadline(w io.Writer, title string, s *score.Scores) {
	var figures []string
	if hasNumbers(s) {
		figures = append(figures, fmt.Sprintf("RMS %.4g", s.RMS))
	}
	if s.Accuracy != nil {
		figures = append(figures, fmt.Sprintf("accuracy %.4f", *s.Accuracy))
	}
	fmt.Fprintf(w, "%s: %s on %s\n", title, cmp.Or(strings.Join(figures, " and "), "no score"), table.Count(s.Rows, "row"))
}

func hasNumbers(s *score.Scores) bool {
	return slices.ContainsFunc(s.Targets, func(t score.Target) bool { return t.Classes == nil })
}

// writeScores writes the headline, each target beside the baselines, and the confusion tables.
func writeScores(w io.Writer, title string, s *score.Scores) {
	writeHeadline(w, title, s)
	if hasNumbers(s) {
		writeNumberScores(w, s)
	}
	if s.Accuracy != nil {
		writeClassScores(w, s)
	}
	if s.JitterTerm > 0 {
		fmt.Fprintf(w, "Jittered energy %.5g for each active cell, of which the jitter term is %.4g\n", s.Energy, s.JitterTerm)
	}
	if s.Unpredicted > 0 {
		fmt.Fprintf(w, "Left out %s of outputs that were never active in training\n", table.Count(s.Unpredicted, "value"))
	}
}

func writeNumberScores(w io.Writer, s *score.Scores) {
	const longest = 30
	targets := slices.DeleteFunc(slices.Clone(s.Targets), func(t score.Target) bool { return t.Classes != nil })
	out := newColumns(w)
	line := func(t score.Target) {
		mean, linear := baselines(t.Baselines)
		fmt.Fprintf(out, "  %s\t%d\t%s\t%s\t%s\t%s\n", printable(t.Name), t.Rows,
			optional("%.4g", t.RMS), optional("%.4g", linear.RMS), optional("%.4g", mean.RMS), optional("%.4f", t.R2))
	}
	fmt.Fprintln(out, "\n  RMS of\trows\tnetwork\tlinear\tmean\tR2")
	for i := 0; i < len(targets) && len(targets) <= longest; i++ {
		line(targets[i])
	}
	if len(targets) > 1 {
		line(score.Target{Name: "all " + table.Count(len(targets), "target"), Rows: s.Rows, Score: score.Score{RMS: &s.RMS}, Baselines: s.Baselines})
	}
	if len(targets) > longest {
		worst := slices.MaxFunc(targets, func(a, b score.Target) int { return cmp.Compare(*a.RMS, *b.RMS) })
		worst.Name = "the worst, " + worst.Name
		line(worst)
	}
	out.Flush()
	if len(targets) > 1 {
		fmt.Fprintf(w, "\nMSE %.5g, AMSE %.5g, balanced MSE %.5g\n", s.MSE, s.AMSE, s.BalancedMSE)
	}
}

func writeClassScores(w io.Writer, s *score.Scores) {
	const mostClasses, mostTables = 20, 10
	targets := slices.DeleteFunc(slices.Clone(s.Targets), func(t score.Target) bool { return t.Classes == nil })
	out := newColumns(w)
	defer out.Flush()
	fmt.Fprintln(out, "\n  accuracy of\trows\tnetwork\tlinear\tcommonest\tcross-entropy")
	for _, t := range targets {
		mean, linear := baselines(t.Baselines)
		fmt.Fprintf(out, "  %s\t%d\t%.4f\t%s\t%s\t%.4g\n", printable(t.Name), t.Rows,
			*t.Accuracy, optional("%.4f", linear.Accuracy), optional("%.4f", mean.Accuracy), *t.CrossEntropy)
	}
	for _, t := range targets {
		if len(t.Classes) <= mostClasses && len(targets) <= mostTables {
			writeConfusion(out, t)
		}
	}
}

func writeConfusion(out io.Writer, t score.Target) {
	fmt.Fprintf(out, "\n  actual %s", printable(t.Name))
	for _, class := range t.Classes {
		fmt.Fprintf(out, "\tas %s", printable(class))
	}
	for i, counts := range t.Confusion {
		fmt.Fprintf(out, "\n  %s", printable(t.Classes[i]))
		for _, count := range counts {
			fmt.Fprintf(out, "\t%d", count)
		}
	}
	fmt.Fprintln(out)
}

// baselines gives an empty score for one that the model lacks.
func baselines(b score.Baselines) (mean, linear *score.Score) {
	return cmp.Or(b.Mean, &score.Score{}), cmp.Or(b.Linear, &score.Score{})
}

func optional(format string, value *float64) string {
	if value == nil {
		return "-"
	}
	return fmt.Sprintf(format, *value)
}
