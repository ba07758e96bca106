package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"example.com/sounder/coordinator/launch"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/rundir"
)

func init() { commands = append(commands, newLaunchCommand) }

func newLaunchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "launch slurm|ssh|kubernetes [flags] COMMAND...",
		Short: "Run train, resume, query run or bench on a cluster",
		Example: `  sounder launch slurm --workers 8 train train.npz --scale 8 --out run
  sounder launch ssh --hosts ada,bob resume run`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return badinput.Errorf("say where to launch: slurm, ssh or kubernetes")
		},
	}
	cmd.PersistentFlags().Bool("dry-run", false, "print what would be submitted, and do nothing")
	for _, system := range []*cobra.Command{newSlurmCommand(), newSSHCommand(), newKubernetesCommand()} {
		// The flags after COMMAND are its own.
		system.Flags().SetInterspersed(false)
		cmd.AddCommand(system)
	}
	return cmd
}

func newSlurmCommand() *cobra.Command {
	var slurm launch.Slurm
	var wait bool
	cmd := &cobra.Command{
		Use:   "slurm [flags] COMMAND...",
		Short: "Submit a Slurm job, or use the allocation that this shell has",
		Long: `Submit a Slurm job with a coordinator and its workers. Every node must see this program and RUN.
Inside an allocation, and without --workers, it runs at once with a worker for each task.`,
		Example: "  sounder launch slurm --workers 8 --threads 16 --sbatch=--time=1:00:00 train train.npz --scale 16 --out run",
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := launchedJob(cmd, args, true)
			if err == nil {
				err = validateSize(slurm.Workers, slurm.Threads)
			}
			if err != nil {
				return err
			}
			script, err := slurm.Script(job)
			switch {
			case err != nil:
				return err
			case isDryRun(cmd):
				return printResult(cmd, dryRun{script})
			case launch.InAllocation() && !cmd.Flags().Changed("workers"):
				return launch.RunHere(script)
			}
			number, err := launch.Submit(cmd.Context(), script, wait, cmd.ErrOrStderr())
			if err != nil && number != "" {
				return fmt.Errorf("job %s has not finished its run: see sounder-%[1]s.log (%w)", number, err)
			} else if err != nil {
				return err
			}
			advice := fmt.Sprintf("Submitted job %s, which logs to sounder-%[1]s.log.\nWatch it with 'sounder status %s --watch', or stop it with 'scancel %[1]s'.", number, job.Run)
			if wait {
				advice = fmt.Sprintf("Job %s has finished: see sounder-%[1]s.log.", number)
			}
			return printResult(cmd, launched{Job: number, Run: job.Run, advice: advice})
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&slurm.Workers, "workers", 2, "ask for `N` workers")
	flags.IntVar(&slurm.Threads, "threads", 0, "give each worker `N` cores (default: a whole node)")
	flags.StringArrayVar(&slurm.Options, "sbatch", nil, "add an `OPTION` of sbatch, such as --sbatch=--partition=short")
	flags.BoolVar(&wait, "wait", false, "return only when the job has ended")
	return cmd
}

func newSSHCommand() *cobra.Command {
	var ssh launch.SSH
	cmd := &cobra.Command{
		Use:   "ssh --hosts HOSTS [flags] COMMAND...",
		Short: "Coordinate here, with a worker on each of some SSH hosts",
		Long: `Coordinate here, with a worker on each of some hosts that ssh reaches without a password.
The hosts need no data and no Sounder, and nothing is left on them afterwards.`,
		Example: "  sounder launch ssh --hosts ada,me@bob train train.npz --scale 4 --out run",
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := launchedJob(cmd, args, true)
			if err == nil {
				err = validateThreads(ssh.Threads)
			}
			if err != nil {
				return err
			}
			if len(ssh.Hosts) == 0 || slices.Contains(ssh.Hosts, "") {
				return badinput.Errorf("--hosts needs a list of names, such as ada,me@bob")
			}
			if isDryRun(cmd) {
				text, err := ssh.Commands(job)
				if err != nil {
					return err
				}
				return printResult(cmd, dryRun{text})
			}
			ssh.Log, ssh.Stderr = newLogger(cmd), cmd.ErrOrStderr()
			return ssh.Run(cmd.Context(), job, func(ctx context.Context, args []string) error {
				root, _ := newRoot()
				root.SetArgs(args)
				return root.ExecuteContext(ctx)
			})
		},
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&ssh.Hosts, "hosts", nil, "the `HOSTS`, as ssh names them, with commas between")
	flags.IntVar(&ssh.Threads, "threads", 0, "use `N` threads on each host (default: all cores)")
	flags.StringArrayVarP(&ssh.Options, "ssh-option", "o", nil, "give ssh an `OPTION`, such as -o Port=2222")
	flags.StringVar(&ssh.Program, "program", "", "the `PATH` of Sounder on the hosts (default: send each a temporary copy of this one)")
	flags.BoolVar(&ssh.Tunnel, "tunnel", false, "send the work through ssh, if the hosts cannot dial this machine")
	return cmd
}

func newKubernetesCommand() *cobra.Command {
	var k launch.Kubernetes
	var remove bool
	cmd := &cobra.Command{
		Use:   "kubernetes --image IMAGE --claim VOLUME [flags] COMMAND...",
		Short: "Create Kubernetes Jobs for a coordinator and its workers",
		Long: `Create Kubernetes Jobs for a coordinator and its workers, through kubectl.
The paths in COMMAND are on the volume, which only the coordinator mounts.`,
		Example: `  sounder launch kubernetes --image registry.example.com/sounder --claim data --workers 8 train train.npz --scale 8 --out run
  sounder launch kubernetes --delete`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if remove {
				if len(args) > 0 || isDryRun(cmd) {
					return badinput.Errorf("--delete takes no command and no --dry-run")
				}
				if err := k.Delete(cmd.Context(), cmd.ErrOrStderr()); err != nil {
					return err
				}
				return printResult(cmd, launched{Job: k.Name, advice: "Nothing is left of " + k.Name + " but its volume."})
			}
			job, err := launchedJob(cmd, args, false)
			if err == nil {
				err = validateSize(k.Workers, k.Threads)
			}
			if err != nil {
				return err
			}
			k.Threads = max(k.Threads, 1)
			manifests, err := k.Manifests(job)
			if err != nil {
				return err
			} else if isDryRun(cmd) {
				return printResult(cmd, dryRun{manifests})
			}
			if err := k.Create(cmd.Context(), manifests, cmd.ErrOrStderr()); err != nil {
				return err
			}
			where := ""
			if k.Namespace != "" {
				where = " --namespace " + k.Namespace
			}
			return printResult(cmd, launched{Job: k.Name, Run: job.Run, advice: fmt.Sprintf(
				"Created %s.\nWatch it with 'kubectl logs%s --follow job/%[1]s-coordinator'.\nRemove it with 'sounder launch kubernetes%[2]s --name %[1]s --delete'.", k.Name, where)})
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&k.Image, "image", "", "the `IMAGE`, built from Sounder's Dockerfile")
	flags.StringVar(&k.Claim, "claim", "", "the persistent `VOLUME` claim that holds the data and will hold the run")
	flags.StringVar(&k.Name, "name", "sounder", "the `NAME` that the objects' names begin with")
	flags.StringVar(&k.Namespace, "namespace", "", "the `NAMESPACE` (default: kubectl's)")
	flags.IntVar(&k.Workers, "workers", 2, "run `N` worker pods")
	flags.IntVar(&k.Threads, "threads", 1, "give each worker `N` cores")
	flags.BoolVar(&remove, "delete", false, "remove an earlier launch of this name, and keep its volume")
	return cmd
}

func validateSize(workers, threads int) error {
	if workers < 1 {
		return badinput.Errorf("--workers must be above zero")
	}
	return validateThreads(threads)
}

func isDryRun(cmd *cobra.Command) bool { return cmd.Flag("dry-run").Value.String() == "true" }

// launchedJob checks the command now, and not after its wait in a queue. visible says that this machine sees its files.
func launchedJob(cmd *cobra.Command, args []string, visible bool) (launch.Job, error) {
	root, _ := newRoot()
	inner, rest, err := root.Find(args)
	if err != nil || !slices.Contains([]string{"sounder train", "sounder resume", "sounder query run", "sounder bench"}, inner.CommandPath()) {
		return launch.Job{}, badinput.Errorf("after the flags, give the command to launch: train, resume, query run or bench\nSee '%s --help'.", cmd.CommandPath())
	}
	flags := inner.Flags()
	if err = inner.ParseFlags(rest); err == nil {
		err = errors.Join(inner.ValidateArgs(flags.Args()), inner.ValidateRequiredFlags())
	}
	if err != nil {
		return launch.Job{}, badinput.Errorf("%s: %w (the flags of launch go before %[1]s)", inner.Name(), err)
	}
	if flags.Changed("listen") || flags.Changed("workers") {
		return launch.Job{}, badinput.Errorf("launch sets --listen and --workers itself: its own flags go before %s", inner.Name())
	}
	job := launch.Job{Args: slices.Clone(args), Run: flags.Arg(0)}
	if out := flags.Lookup("out"); out != nil {
		job.Run = out.Value.String()
	}
	if wantsJSON(cmd) {
		job.Args = append(job.Args, "--json")
	}
	for _, name := range []string{"oracle", "objective"} {
		if flags.Changed(name) {
			job.WorkerArgs = append(job.WorkerArgs, "--"+name+"="+flags.Lookup(name).Value.String())
		}
	}
	switch {
	case job.Run == "":
		err = badinput.Errorf("%s needs --out, where the workers find it", inner.Name())
	case visible && inner.Name() == "resume":
		_, err = rundir.ReadSettings(job.Run)
	case visible && !flags.Changed("resume"):
		err = rundir.CheckFree(job.Run)
	}
	if inner.Name() == "train" {
		job.Args = append(job.Args, "--resume")
	}
	return job, err
}

type dryRun struct {
	Text string `json:"text"`
}

func (d dryRun) writeText(w io.Writer) { fmt.Fprint(w, d.Text) }

type launched struct {
	Job    string `json:"job"`
	Run    string `json:"run,omitempty"`
	advice string
}

func (l launched) writeText(w io.Writer) { fmt.Fprintln(w, l.advice) }
