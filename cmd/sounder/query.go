package main

import (
	"cmp"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/rundir"
)

func init() {
	commands = append(commands, func() *cobra.Command {
		return newGroup("query", "Learn from a slow simulator or a test rig, by choosing what to ask it",
			"  sounder query run --oracle ./simulate.sh --bound x=0:1 --bound y=-2:2 --classify --budget 150 --out run",
			[]func() *cobra.Command{newQueryRunCommand, newQueryAskCommand, newQueryTellCommand, newQueryStatusCommand})
	})
}

// planFlags describe a new campaign.
type planFlags struct {
	plan    query.Plan
	bounds  []string
	given   string
	penalty float64
	data    dataFlags
	method  methodFlags
}

func (f *planFlags) register(cmd *cobra.Command) {
	p, flags := &f.plan, cmd.Flags()
	flags.StringArrayVar(&f.bounds, "bound", nil, "an input and its range, as `NAME=LO:HI` (give one for each input)")
	flags.IntVar(&p.Budget, "budget", 0, "send the oracle `N` rows in all, counting the start and any retries")
	flags.IntVar(&p.Start, "start", 0, "ask `N` rows at random before choosing any (default: a fifth of the budget, less --data)")
	flags.IntVar(&p.PerRound, "per-round", 0, "ask `N` rows between two fits (default: a twelfth of the rest)")
	flags.Var(oneOf[query.Strategy]{&p.Strategy, query.Strategies}, "strategy", "how questions are chosen (default: boundary)")
	flags.IntVar(&p.Members, "members", 0, "train a committee of `N` networks (default: 4, or 1 for --strategy paper)")
	flags.Float64Var(&f.penalty, "penalty", 0, "add this `WEIGHT` times the squared weights to the summed energy (default: chosen on held-out answers)")
	flags.StringVar(&f.given, "data", "", "`DATA` with answers that you have already; its range bounds the inputs that --bound does not")
	f.data.register(cmd)
	f.method.register(cmd)
}

func (f *planFlags) campaign(cmd *cobra.Command) (*query.Campaign, error) {
	plan := f.plan
	plan.Classify = f.data.options().Classify
	if cmd.Flags().Changed("penalty") {
		plan.Penalty = &f.penalty
	}
	var columns []dataset.Column
	for _, text := range f.bounds {
		input, err := query.ParseInput(text)
		if err != nil {
			return nil, badinput.Errorf("--bound %s: %w", text, err)
		}
		plan.Inputs, columns = append(plan.Inputs, input), append(columns, dataset.Column{Name: input.Name})
	}
	given, err := f.readGiven(cmd)
	if err != nil {
		return nil, err
	} else if given != nil {
		columns = given.Columns.Inputs
	}
	if cmd.Flags().Changed("start") && plan.Start == 0 {
		plan.Start = query.NoStart
	}
	if plan.Training, err = f.method.options(cmd, columns); err != nil {
		return nil, err
	}
	return query.New(plan, given)
}

func (f *planFlags) readGiven(cmd *cobra.Command) (*dataset.Set, error) {
	if f.given == "" {
		if o := f.data.options(); cmp.Or(o.Target, o.Inputs, o.Ignore, o.Categorical) != "" || o.Missing != nil {
			return nil, badinput.Errorf("--target, --inputs, --ignore, --categorical and --missing describe --data, which was not given")
		}
		return nil, nil
	}
	file, err := dataset.Open(f.given, f.data.options())
	if err != nil {
		return nil, err
	}
	defer file.Close()
	printWarnings(cmd, f.given, file.Warnings())
	return dataset.Load(file)
}

// startCampaign gives a new campaign its directory for as long as use takes.
func startCampaign(path string, campaign *query.Campaign, use func(*rundir.Run) error) error {
	run, err := rundir.Create(path, rundir.Settings{Options: campaign.Plan.Training})
	if err != nil {
		return err
	}
	if err = campaign.Keep(path); err == nil {
		err = use(run)
	}
	return errors.Join(err, campaign.Close(), run.Close())
}

// withCampaign takes over an existing campaign for as long as use takes.
func withCampaign(path string, use func(*rundir.Run, *query.Campaign) error) error {
	run, err := rundir.Open(path)
	if err != nil {
		return err
	}
	campaign, err := query.Open(path)
	if err == nil {
		err = errors.Join(use(run, campaign), campaign.Close())
	}
	return errors.Join(err, run.Close())
}

// callFlags say how an oracle is called.
type callFlags struct{ query.Calls }

func (f *callFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.Command, "oracle", "", "a shell `COMMAND` that reads CSV of inputs and prints CSV of outputs, each with a header")
	flags.IntVar(&f.Batch, "batch", 0, "send the oracle up to `N` rows in a call (default: 1, growing while calls are quick and succeed)")
	flags.IntVar(&f.Parallel, "parallel", 1, "run `N` oracle calls at once, in each worker if there are --workers")
	flags.DurationVar(&f.Timeout, "timeout", 0, "end an oracle call after this long (default: 20 times the slowest good call, and at least 10m)")
	flags.IntVar(&f.Retries, "retries", 1, "send a row that failed `N` more times")
}

// over returns earlier settings, changed by the flags that were given.
func (f *callFlags) over(cmd *cobra.Command, calls query.Calls) (_ query.Calls, err error) {
	changed := cmd.Flags().Changed
	if changed("oracle") {
		calls.Command = f.Command
		calls.Dir, err = os.Getwd()
	}
	if changed("batch") {
		calls.Batch = f.Batch
	}
	if changed("parallel") {
		calls.Parallel = f.Parallel
	}
	if changed("timeout") {
		calls.Timeout = f.Timeout
	}
	if changed("retries") {
		calls.Retries = f.Retries
	}
	return calls, err
}
