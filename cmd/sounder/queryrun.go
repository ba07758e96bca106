package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"example.com/sounder/coordinator"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/query"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/train"
	"example.com/sounder/worker"
)

func init() { workerServices = append(workerServices, oracleService) }

func newQueryRunCommand() *cobra.Command {
	var (
		out     string
		plan    planFlags
		calls   callFlags
		compute computeFlags
	)
	cmd := &cobra.Command{
		Use:   "run --oracle CMD --bound NAME=LO:HI ... --budget N --out RUN",
		Short: "Run a campaign against a command",
		Long: `Ask an oracle, train, choose where to ask next, and repeat until the budget is spent.

The oracle is a shell command. It reads CSV with a header of input names, and prints CSV with a header of
output names and one row for each row read. An empty cell is "undefined here". Outputs are numbers unless
--classify is given. Every answer goes into RUN/journal.jsonl before it is used, and 'sounder resume RUN'
never asks for it again. With --listen, workers that were started with their own --oracle do the asking.`,
		Example: `  sounder query run --oracle 'python rig.py' --bound speed=0:40 --bound load=1:5 --classify --budget 150 --out run
  sounder query run --oracle ./solve.sh --data earlier.csv --budget 60 --parallel 4 --timeout 20m --out run
  sounder query run --listen :7070 --bound x=0:1 --bound y=0:1 --budget 500 --out run`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := errors.Join(rundir.CheckFree(out), compute.validate()); err != nil {
				return err
			}
			if plan.plan.Calls, err = calls.over(cmd, calls.Calls); err != nil {
				return err
			}
			if err := checkOracle(plan.plan.Calls, &compute); err != nil {
				return err
			}
			campaign, err := plan.campaign(cmd)
			if err != nil {
				return err
			}
			return startCampaign(out, campaign, func(run *rundir.Run) error { return runCampaign(cmd, run, campaign, &compute) })
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the new `RUN` directory, for the journal and the model")
	plan.register(cmd)
	calls.register(cmd)
	compute.register(cmd)
	_ = cmd.MarkFlagRequired("out")
	_ = cmd.MarkFlagRequired("budget")
	return cmd
}

func checkOracle(calls query.Calls, compute *computeFlags) error {
	if calls.Command == "" && compute.Listen == "" {
		return badinput.Errorf("give --oracle, or --listen for workers that have their own; to answer by hand, use 'sounder query ask'")
	}
	return nil
}

// campaignFlags are what resume may change about a campaign.
type campaignFlags struct {
	calls  callFlags
	budget int
}

func (f *campaignFlags) register(cmd *cobra.Command) {
	f.calls.register(cmd)
	cmd.Flags().IntVar(&f.budget, "budget", 0, "change a campaign's budget to `N` rows in all")
}

func (f *campaignFlags) refuse(cmd *cobra.Command, path string) error {
	if slices.ContainsFunc([]string{"oracle", "batch", "parallel", "timeout", "retries", "budget"}, cmd.Flags().Changed) {
		return badinput.Errorf("%s is not a query campaign, so it has no oracle or budget to change", path)
	}
	return nil
}

func (f *campaignFlags) resume(cmd *cobra.Command, run *rundir.Run, campaign *query.Campaign, compute *computeFlags) error {
	if campaign.Plan.ByHand {
		return badinput.Errorf("%s is answered by hand: go on with 'sounder query ask' and 'sounder query tell'", run.Path)
	}
	if !cmd.Flags().Changed("budget") {
		f.budget = campaign.Plan.Budget
	}
	calls, err := f.calls.over(cmd, campaign.Plan.Calls)
	if err := errors.Join(err, compute.recall(cmd, run)); err != nil {
		return err
	}
	if rundir.Finished(run.Path) && f.budget == campaign.Spent {
		return printResult(cmd, alreadyFinished{rundir.ModelPath(run.Path)})
	}
	if err := checkOracle(calls, compute); err != nil {
		return err
	}
	if err := campaign.Amend(f.budget, calls); err != nil {
		return err
	}
	// Workers take a run with a model to be over, so the earlier one steps aside.
	if rundir.Finished(run.Path) {
		if err := os.Rename(rundir.ModelPath(run.Path), fmt.Sprintf("%s.%d", rundir.ModelPath(run.Path), campaign.Spent)); err != nil {
			return err
		}
	}
	newLogger(cmd).Info("resuming the campaign", zap.Int("spent", campaign.Spent), zap.Int("budget", f.budget), zap.String("oracle", calls.Command))
	return runCampaign(cmd, run, campaign, compute)
}

func runCampaign(cmd *cobra.Command, run *rundir.Run, campaign *query.Campaign, compute *computeFlags) error {
	log, calls, began := newLogger(cmd), campaign.Plan.Calls, time.Now()
	if calls.Command != "" {
		compute.workerArgs = append(compute.workerArgs, "--oracle", calls.Command, "--oracle-dir", calls.Dir, "--parallel", strconv.Itoa(max(calls.Parallel, 1)))
	}
	campaign.OnFit = func(fit query.Fit) {
		log.Info("learnt", zap.Int("round", fit.Round), zap.Int("labels", fit.Labels), zap.Int("spent", campaign.Spent), zap.Int("budget", campaign.Plan.Budget))
	}
	campaign.OnFailure = func(rows int, err error) {
		log.Warn("the oracle failed", zap.Int("rows", rows), zap.String("reason", err.Error()))
	}
	err := compute.with(cmd, run, func(trainer *train.Trainer) error {
		oracle, err := chooseOracle(cmd.Context(), trainer, calls, compute, log)
		if err != nil {
			return err
		}
		m, err := campaign.Run(cmd.Context(), trainer, oracle)
		if err != nil {
			return err
		}
		return run.Finish(m)
	})
	switch {
	case errors.Is(err, context.Canceled):
		return fmt.Errorf("stopped: go on with 'sounder resume %s'", run.Path)
	case err != nil:
		return fmt.Errorf("%w\n%d of %d rows are spent. Once that is mended, go on with 'sounder resume %s', which takes a new --oracle or --budget",
			err, campaign.Spent, campaign.Plan.Budget, run.Path)
	}
	return printResult(cmd, campaignEnded{campaignStatus{Status: campaign.Status()}, rundir.ModelPath(run.Path), time.Since(began).Seconds()})
}

// chooseOracle prefers the workers' oracles, and runs the command here if the first to join have none.
func chooseOracle(ctx context.Context, trainer *train.Trainer, calls query.Calls, compute *computeFlags, log *zap.Logger) (query.Oracle, error) {
	host, clustered := trainer.Evaluator.(*coordinator.Host)
	if !clustered {
		return query.Shell(calls.Command, calls.Dir), nil
	}
	for err := host.Await(ctx); len(host.Status().Workers) == 0 || err != nil; err = ctx.Err() {
		if err != nil {
			return nil, err
		}
		time.Sleep(20 * time.Millisecond)
	}
	switch {
	case host.Slots(query.Handler) > 0 || compute.Workers > 0 && calls.Command != "":
	case calls.Command != "":
		log.Info("the workers have no --oracle, so it runs here")
		return query.Shell(calls.Command, calls.Dir), nil
	default:
		log.Warn("waiting for a worker that was started with --oracle")
	}
	return query.Workers{Caller: host}, nil
}

type campaignEnded struct {
	campaignStatus
	Model   string  `json:"model"`
	Seconds float64 `json:"seconds"`
}

func (c campaignEnded) writeText(w io.Writer) {
	c.writeCounts(w)
	fmt.Fprintf(w, "Saved %s after %.2f s\n", c.Model, c.Seconds)
}

func oracleService(cmd *cobra.Command) func(*worker.Config) error {
	command := cmd.Flags().String("oracle", "", "answer a campaign's questions with this shell `COMMAND`; a worker runs no other")
	dir := cmd.Flags().String("oracle-dir", "", "run the oracle in `DIR` (default: the current one)")
	parallel := cmd.Flags().Int("parallel", 1, "run `N` oracle calls at once")
	return func(c *worker.Config) error {
		if *parallel < 1 || *parallel > query.MaxParallel {
			return badinput.Errorf("--parallel must be from 1 to %d", query.MaxParallel)
		}
		if *command != "" {
			c.Handlers[query.Handler] = call.Handler{Slots: *parallel, Serve: query.Shell(*command, *dir)}
		}
		return nil
	}
}
