package launch

import (
	"context"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"example.com/sounder/pkg/badinput"
)

// Slurm runs the coordinator as a batch script and the workers as its one step. They find each
// other through the run directory, which every node must see, as it must this program.
type Slurm struct {
	// Each of the Workers has Threads cores, or a whole node if that is 0.
	Workers, Threads int
	// Options are more options of sbatch, such as --partition=short.
	Options []string
}

// Script returns the batch script.
func (s Slurm) Script(job Job) (string, error) {
	for _, option := range s.Options {
		if !strings.HasPrefix(option, "-") || strings.ContainsAny(option, "\r\n") {
			return "", badinput.Errorf("--sbatch %q must be one option of sbatch, such as --partition=short", option)
		}
	}
	program, err := os.Executable()
	if err != nil {
		return "", err
	}
	return render("slurm.sh.tmpl", struct {
		Slurm
		Coordinator, Worker []string
	}{s, append([]string{program}, job.coordinator("--listen", ":0")...), append([]string{program}, job.worker("--join", job.Run, "--tethered")...)})
}

// Submit queues a script, and returns the job's number. With wait, it returns only when the job has ended.
func Submit(ctx context.Context, script string, wait bool, stderr io.Writer) (string, error) {
	args := []string{"--parsable"}
	if wait {
		args = append(args, "--wait")
	}
	output, err := feed(ctx, script, stderr, "sbatch", args...)
	number, _, _ := strings.Cut(output, ";")
	return number, err
}

// InAllocation reports whether this process already has a Slurm allocation.
func InAllocation() bool { return os.Getenv("SLURM_JOB_ID") != "" }

// RunHere replaces this process by a script, in the allocation that it has. Signals and the exit
// status are then the coordinator's own.
func RunHere(script string) error {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return explain("bash", err)
	}
	if _, err := exec.LookPath("srun"); err != nil {
		return explain("srun", err)
	}
	return syscall.Exec(bash, []string{"bash", "-c", script}, os.Environ())
}
