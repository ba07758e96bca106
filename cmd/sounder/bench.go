package main

import (
	"errors"
	"io"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.com/sounder/coordinator"
	"example.com/sounder/internal/bench"
	"example.com/sounder/internal/watch"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/rundir"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/work"
)

func init() { commands = append(commands, newBenchCommand) }

const maxBenchRows = 1 << 18

type benchFlags struct {
	bench.Bench
	data             dataFlags
	cluster          computeFlags
	methods, kernels []string
	links            []float64
	rtt              time.Duration
	rows, cores      int
	out, live, plot  string
}

func newBenchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench [DATA]",
		Short: "Measure training here or on a cluster, and predict it on more workers",
		Long: `Measure the rounds that train would run, for each kernel, method, thread count and worker count.
Then fit a cost model, and predict the time to train on more workers and other networks.
Without DATA it uses random rows of the sonar problem's shape.`,
		Example: `  sounder bench --plot bench.png
  sounder bench train.npz --method guided --scale 8 --cores 16 --link 25
  sounder bench --listen :0 --min-workers 4 --out probe
  sounder bench --live run`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := errors.Join(f.configure(), f.cluster.validate()); err != nil {
				return err
			}
			report, err := f.measure(cmd, args)
			if err == nil {
				err = printResult(cmd, benchReport{report})
			}
			if err == nil && f.plot != "" {
				err = report.Figure().Save(f.plot)
			}
			return err
		},
	}
	var doubling []int
	for n := 1; n < work.DefaultThreads(); n *= 2 {
		doubling = append(doubling, n)
	}
	doubling = append(doubling, work.DefaultThreads())
	flags := cmd.Flags()
	flags.StringSliceVar(&f.methods, "method", convert[search.Method, string](search.Methods), "the `METHODS` to measure")
	flags.StringSliceVar(&f.kernels, "kernel", convert[work.Kernel, string](work.Kernels()), "the `KERNELS` to measure on one thread")
	flags.IntSliceVar(&f.Threads, "threads", doubling, "the `COUNTS` of threads to measure")
	flags.IntSliceVar(&f.Workers, "workers", doubling, "the `COUNTS` of one-thread worker processes to measure")
	flags.DurationVar(&f.Span, "time", 500*time.Millisecond, "how long each measurement lasts")
	flags.IntVar(&f.rows, "rows", 5000, "without DATA, make `N` rows")
	flags.IntVar(&f.Options.Scale, "scale", 16, "make each round `N` times larger, as for train")
	flags.IntSliceVar(&f.Options.Hidden, "hidden", nil, "`UNITS` in each hidden layer, as for train")
	flags.IntSliceVar(&f.Sizes, "predict", []int{4, 8, 16, 32, 64, 128, 256}, "predict for these `COUNTS` of workers")
	flags.IntVar(&f.cores, "cores", 1, "predict for workers with `N` threads each")
	flags.Float64SliceVar(&f.links, "link", []float64{1, 10, 100}, "predict for a coordinator with these `GBITS` a second")
	flags.Lookup("link").DefValue = "[1,10,100]"
	flags.DurationVar(&f.rtt, "rtt", 200*time.Microsecond, "predict for this round-trip time")
	flags.StringVar(&f.plot, "plot", "", "draw the results in a .png or .svg `FILE`")
	flags.StringVar(&f.cluster.Listen, "listen", "", "also measure the workers that join at `ADDR`")
	flags.IntVar(&f.cluster.MinWorkers, "min-workers", 0, "wait for `N` of them")
	flags.StringVar(&f.out, "out", "", "the new `DIR` that they join through")
	flags.StringVar(&f.cluster.health, "health", "", "serve gRPC health without TLS at `ADDR`, on loopback unless it names a host")
	flags.StringVar(&f.live, "live", "", "only measure a `RUN` that is in progress on workers")
	f.data.register(cmd)
	cmd.MarkFlagsRequiredTogether("listen", "out")
	cmd.MarkFlagsMutuallyExclusive("live", "listen")
	cmd.MarkFlagsMutuallyExclusive("live", "plot")
	return cmd
}

func convert[From, To ~string](words []From) []To {
	converted := make([]To, len(words))
	for i, word := range words {
		converted[i] = To(word)
	}
	return converted
}

func (f *benchFlags) configure() error {
	f.Methods, f.Kernels = convert[string, search.Method](f.methods), convert[string, work.Kernel](f.kernels)
	for _, gbits := range f.links {
		if !(gbits >= 1e-6 && gbits <= 1e6) {
			return badinput.Errorf("--link must be from 0.000001 to 1000000 Gbit/s")
		}
		f.Networks = append(f.Networks, bench.Network{Gbits: gbits, RTTSeconds: f.rtt.Seconds(), Threads: f.cores})
	}
	switch counts := slices.Concat(f.Threads, f.Workers, f.Sizes, []int{f.cores}); {
	case slices.Min(counts) < 1 || slices.Max(counts) > maxThreads:
		return badinput.Errorf("--threads, --workers, --predict and --cores must be from 1 to %d", maxThreads)
	case slices.ContainsFunc(f.Kernels, func(k work.Kernel) bool { return !slices.Contains(work.Kernels(), k) }):
		return badinput.Errorf("--kernel: this processor runs %v", work.Kernels())
	case len(f.Methods) == 0:
		return badinput.Errorf("--method needs one of %v", search.Methods)
	case f.Span <= 0 || f.rtt < 0:
		return badinput.Errorf("--time must be above zero, and --rtt cannot be negative")
	case f.rows < 2 || f.rows > maxBenchRows:
		return badinput.Errorf("--rows must be from 2 to %d", maxBenchRows)
	case f.plot != "":
		_, err := figure.FormatOf(f.plot)
		return err
	}
	return nil
}

func (f *benchFlags) measure(cmd *cobra.Command, args []string) (*bench.Report, error) {
	ctx := cmd.Context()
	if f.live != "" {
		return bench.Live(ctx, f.live, f.Span)
	}
	if len(args) == 0 {
		f.Data = bench.RandomData(f.rows)
	} else {
		file, err := dataset.Open(args[0], f.data.options())
		if err != nil {
			return nil, err
		}
		defer file.Close()
		f.Data = file
	}
	f.Log = newLogger(cmd)
	stopHealth, err := watch.ServeHealth(f.cluster.health, f.Log)
	if err != nil {
		return nil, err
	}
	defer stopHealth()
	if err = f.Prepare(ctx); err == nil && f.out != "" {
		err = f.measureCluster(cmd)
	}
	if err != nil {
		return nil, err
	}
	return f.Finish(ctx)
}

func (f *benchFlags) measureCluster(cmd *cobra.Command) error {
	if err := rundir.CheckFree(f.out); err != nil {
		return badinput.Errorf("--out %s already exists: choose another name", f.out)
	}
	if err := os.MkdirAll(f.out, 0o755); err != nil {
		return badinput.Mark(err)
	}
	return f.cluster.host(cmd, f.out, func(host *coordinator.Host) error { return f.OnCluster(cmd.Context(), host) })
}

type benchReport struct{ *bench.Report }

func (r benchReport) writeText(w io.Writer) { r.WriteTables(w) }
