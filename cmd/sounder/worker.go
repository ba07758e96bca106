package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"sync"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"example.com/sounder/internal/trust"
	"example.com/sounder/internal/watch"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/work"
	"example.com/sounder/worker"
)

func init() { commands = append(commands, newWorkerCommand) }

// workerServices holds what workers offer beside tasks. Each adds its flags to the worker command, and
// returns a function that installs its handlers once the flags are read. Each file adds its own.
var workerServices []func(*cobra.Command) func(*worker.Config) error

type workerFlags struct {
	config                          worker.Config
	run, address, tokenFile, health string
	cacheMiB                        int64
	tethered, quiet, failOnSignal   bool
	services                        []func(*worker.Config) error
}

func newWorkerCommand() *cobra.Command {
	var f workerFlags
	cmd := &cobra.Command{
		Use:   "worker (--join RUN | --coordinator HOST:PORT)",
		Short: "Compute for a run that was started with --listen",
		Long: `Compute for a run that was started with --listen. A worker needs no data, may start before the run
does, joins again if it loses the coordinator, and exits when the run is over.

With --coordinator it needs the run's token, which is in RUN/token: give it with --token-file,
or in ` + trust.Variable + `.`,
		Example: `  sounder worker --join run
  sounder worker --coordinator head:7070 --token-file token --threads 8`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.work(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.run, "join", "", "find the coordinator and the token in the directory `RUN`, once it appears")
	flags.StringVar(&f.address, "coordinator", "", "dial `HOST:PORT`, for a machine that cannot see RUN")
	flags.StringVar(&f.tokenFile, "token-file", "", "read the token from `FILE`, or from standard input for -")
	flags.IntVar(&f.config.Threads, "threads", 0, "use `N` threads (default: all cores)")
	flags.StringVar(&f.config.Name, "name", "", "the `NAME` that status shows (default: host/process)")
	flags.Int64Var(&f.cacheMiB, "cache", worker.DefaultCacheBytes>>20, "keep at most this many `MiB` of training data")
	flags.DurationVar(&f.config.Patience, "patience", worker.DefaultPatience, "give up after this long without a coordinator")
	flags.StringVar(&f.health, "health", "", "serve gRPC health without TLS at `ADDR`, on loopback unless it names a host")
	flags.BoolVar(&f.tethered, "tethered", false, "exit when standard input closes")
	flags.BoolVar(&f.quiet, "quiet", false, "print only warnings and errors")
	flags.BoolVar(&f.failOnSignal, "fail-on-signal", false, "exit with status 1 if stopped by a signal, so that a job controller starts another")
	cmd.MarkFlagsOneRequired("join", "coordinator")
	cmd.MarkFlagsMutuallyExclusive("join", "coordinator")
	cmd.MarkFlagsMutuallyExclusive("join", "token-file")
	for _, service := range workerServices {
		f.services = append(f.services, service(cmd))
	}
	return cmd
}

func (f *workerFlags) work(cmd *cobra.Command) error {
	if err := f.configure(cmd); err != nil {
		return err
	}
	stopHealth, err := watch.ServeHealth(f.health, f.config.Log)
	if err != nil {
		return err
	}
	defer stopHealth()
	ctx, cancel := context.WithCancel(cmd.Context())
	defer cancel()
	if f.tethered {
		go func() {
			defer cancel()
			_, _ = io.Copy(io.Discard, cmd.InOrStdin())
		}()
	}
	// The wire must not wait for a computing thread to be pre-empted.
	runtime.GOMAXPROCS(f.config.Threads + 2)
	if err = worker.Run(ctx, f.config); err == nil && f.failOnSignal {
		err = context.Cause(cmd.Context())
	}
	if err != nil || f.quiet {
		return err
	}
	return printResult(cmd, workerEnded{RunOver: ctx.Err() == nil})
}

func (f *workerFlags) configure(cmd *cobra.Command) (err error) {
	c := &f.config
	if err := validateThreads(c.Threads); err != nil {
		return err
	}
	if f.cacheMiB < 1 || f.cacheMiB > 1<<30 || c.Patience <= 0 {
		return badinput.Errorf("--cache and --patience must be above zero")
	}
	c.Threads, c.CacheBytes, c.Handlers = cmp.Or(c.Threads, work.DefaultThreads()), f.cacheMiB<<20, map[string]call.Handler{}
	if c.Log = newLogger(cmd); f.quiet {
		c.Log = c.Log.WithOptions(zap.IncreaseLevel(zap.WarnLevel))
	}
	for _, install := range f.services {
		if err := install(c); err != nil {
			return err
		}
	}
	c.Locate, err = f.locator(cmd)
	return err
}

func (f *workerFlags) locator(cmd *cobra.Command) (worker.Locator, error) {
	token, err := environmentToken()
	if f.run != "" {
		return worker.InRun(f.run), nil
	}
	if _, _, err := net.SplitHostPort(f.address); err != nil {
		return nil, badinput.Errorf("--coordinator needs HOST:PORT: %w", err)
	}
	if f.tokenFile != "" {
		token, err = readToken(cmd, f.tokenFile)
	} else if err == nil && token == "" {
		err = badinput.Errorf("--coordinator needs the token that is in RUN/token: give --token-file, or set %s", trust.Variable)
	}
	return worker.At(f.address, token), err
}

func readToken(cmd *cobra.Command, path string) (trust.Token, error) {
	source := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", badinput.Errorf("--token-file: %w", err)
		}
		defer file.Close()
		source = file
	}
	lines := bufio.NewScanner(source)
	if lines.Scan(); lines.Err() != nil {
		return "", badinput.Errorf("--token-file %s: %w", path, lines.Err())
	}
	return trust.ParseToken(lines.Text())
}

// environmentToken returns the token, if any, and hides it from the commands that this process runs.
var environmentToken = sync.OnceValues(func() (trust.Token, error) {
	text := os.Getenv(trust.Variable)
	if text == "" {
		return "", nil
	}
	token, err := trust.ParseToken(text)
	if err != nil {
		return "", fmt.Errorf("%s: %w", trust.Variable, err)
	}
	return token, os.Unsetenv(trust.Variable)
})

type workerEnded struct {
	RunOver bool `json:"run_over"`
}

// writeText has nothing to add to the log.
func (workerEnded) writeText(io.Writer) {}
