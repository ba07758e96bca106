package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/table"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

type askFlags struct {
	planFlags
	out     string
	count   int
	outputs []string
}

func newQueryAskCommand() *cobra.Command {
	var f askFlags
	cmd := &cobra.Command{
		Use:   "ask RUN --out FILE.csv",
		Short: "Write the next questions to a file, to be answered by hand",
		Long: `Write the next questions to a CSV file, with an empty column for each output. Fill it in, and give it to
'sounder query tell'. Questions that are still open come again. The first ask starts the campaign in RUN,
and needs --bound and --budget. A later one may raise --budget.`,
		Example: `  sounder query ask run --bound speed=0:40 --bound load=1:5 --outputs cracked --classify --budget 60 --out questions.csv
  sounder query ask run --count 5 --out questions.csv`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&f.out, "out", "", "the .csv `FILE` to write")
	cmd.Flags().IntVar(&f.count, "count", 0, "have `N` questions open (default: a round's)")
	cmd.Flags().StringSliceVar(&f.outputs, "outputs", []string{"answer"}, "the `NAMES` of what you will measure")
	f.register(cmd)
	_ = cmd.MarkFlagRequired("out")
	return cmd
}

func (f *askFlags) run(cmd *cobra.Command, path string) error {
	if !strings.EqualFold(filepath.Ext(f.out), ".csv") || f.count < 0 {
		return badinput.Errorf("--out must end in .csv, and --count cannot be negative")
	}
	if query.IsCampaign(path) {
		return withCampaign(path, func(_ *rundir.Run, campaign *query.Campaign) error { return f.again(cmd, path, campaign) })
	}
	if len(f.bounds) == 0 && f.given == "" {
		return badinput.Errorf("%s is not a campaign yet: start it with --bound NAME=LO:HI for each input, and --budget", path)
	}
	f.plan.ByHand = true
	campaign, err := f.campaign(cmd)
	if err == nil && (campaign.Outputs == nil || cmd.Flags().Changed("outputs")) {
		err = campaign.Declare(f.outputs)
	}
	if err != nil {
		return err
	}
	if _, err := os.Stat(f.out); err == nil {
		return badinput.Errorf("--out %s already exists: choose another name", f.out)
	}
	return startCampaign(path, campaign, func(*rundir.Run) error { return f.ask(cmd, path, campaign) })
}

func (f *askFlags) again(cmd *cobra.Command, path string, campaign *query.Campaign) (err error) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if !slices.Contains([]string{"out", "count", "budget", "json"}, flag.Name) {
			err = badinput.Errorf("--%s is for a new campaign, and %s has begun: leave it out", flag.Name, path)
		}
	})
	if err != nil {
		return err
	}
	if err := checkByHand(path, campaign); err != nil {
		return err
	}
	if _, err := os.Stat(f.out); err == nil {
		if told, err := campaign.ReadSheet(f.out, table.Options{}, false); err != nil || told.Answers > 0 {
			return badinput.Errorf("--out %s holds something that the campaign does not: give it to 'sounder query tell %s %[1]s', or choose another name", f.out, path)
		}
	}
	if cmd.Flags().Changed("budget") {
		if err := campaign.Amend(f.plan.Budget, campaign.Plan.Calls); err != nil {
			return err
		}
	}
	return f.ask(cmd, path, campaign)
}

func checkByHand(path string, campaign *query.Campaign) error {
	if !campaign.Plan.ByHand {
		return badinput.Errorf("%s asks a command, not a person: go on with 'sounder resume %[1]s'", path)
	}
	return nil
}

func (f *askFlags) ask(cmd *cobra.Command, path string, campaign *query.Campaign) error {
	trainer := &train.Trainer{Threads: work.NewThreads(0)}
	defer trainer.Threads.Close()
	questions, err := campaign.Ask(cmd.Context(), trainer, f.count)
	if err != nil {
		return err
	}
	if err := atomicfile.Write(f.out, 0o666, func(file *os.File) error { return campaign.WriteSheet(file, questions) }); err != nil {
		return err
	}
	return printResult(cmd, asked{f.out, len(questions), campaign.Plan.Budget - campaign.Spent, path})
}

type asked struct {
	File      string `json:"file"`
	Questions int    `json:"questions"`
	Left      int    `json:"budget_left"`
	run       string
}

func (a asked) writeText(w io.Writer) {
	if a.Questions == 0 {
		fmt.Fprintf(w, "The budget is spent, and no question is open. To go on, give a larger --budget\n")
		return
	}
	fmt.Fprintf(w, "Wrote %s to %s, which leaves %d in the budget\nFill in the answers, and then: sounder query tell %s %[2]s\n",
		table.Count(a.Questions, "question"), a.File, a.Left, a.run)
}

func newQueryTellCommand() *cobra.Command {
	var data dataFlags
	var replace bool
	cmd := &cobra.Command{
		Use:   "tell RUN FILE",
		Short: "Record the answers in a file, and train on them",
		Long: `Record the answers in a file from 'sounder query ask', and train the run's model on all that there are.

The file may come back as CSV or a workbook, with rows and columns in another order, inputs rounded, and
columns of your own. A blank answer stays open. Write "undefined" where there will never be one. Telling
the same answer twice does no harm. If any row is at fault, nothing is recorded.`,
		Example: "  sounder query tell run questions.xlsx",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			options := data.options().Table
			options.Missing = data.options().Missing
			return withCampaign(args[0], func(run *rundir.Run, campaign *query.Campaign) error {
				if err := checkByHand(run.Path, campaign); err != nil {
					return err
				}
				told, err := campaign.ReadSheet(args[1], options, replace)
				if err != nil {
					return err
				}
				return tell(cmd, run, campaign, told)
			})
		},
	}
	cmd.Flags().BoolVar(&replace, "replace", false, "let the file change answers that were recorded before")
	data.registerReading(cmd)
	return cmd
}

func tell(cmd *cobra.Command, run *rundir.Run, campaign *query.Campaign, told *query.Told) error {
	if err := campaign.Tell(told); err != nil {
		return err
	}
	result := recorded{Told: told}
	if len(campaign.Labelled()) > 0 {
		trainer := &train.Trainer{Threads: work.NewThreads(0)}
		defer trainer.Threads.Close()
		m, err := campaign.Model(cmd.Context(), trainer)
		if err == nil {
			result.Model, err = rundir.ModelPath(run.Path), run.Finish(m)
		}
		if err != nil {
			return fmt.Errorf("the answers are recorded, but training failed: %w", err)
		}
	}
	result.Campaign.Status = campaign.Status()
	return printResult(cmd, result)
}

type recorded struct {
	*query.Told
	Campaign campaignStatus `json:"campaign"`
	Model    string         `json:"model,omitempty"`
}

func (r recorded) writeText(w io.Writer) {
	fmt.Fprintf(w, "Recorded %s (%d known already, %d blank)\n", table.Count(r.Answers, "new answer"), r.Repeats, r.Blanks)
	if r.Campaign.writeCounts(w); r.Model != "" {
		fmt.Fprintf(w, "Saved %s\n", r.Model)
	}
}
