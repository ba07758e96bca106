package launch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"

	"example.com/sounder/pkg/rundir"
)

const redialAfter = 2 * time.Second

// SSH runs the coordinator in this process, and a worker on each host for as long as its session lasts.
type SSH struct {
	Hosts []string
	// Options are given to ssh as -o.
	Options []string
	Threads int
	// Program is where the hosts have Sounder. If it is empty, each gets a temporary copy of this one.
	Program string
	// Tunnel carries the workers' traffic through the sessions, for hosts that cannot dial this machine.
	Tunnel bool
	Log    *zap.Logger
	Stderr io.Writer
}

func (s SSH) coordinator(job Job) []string {
	if s.Tunnel {
		return job.coordinator("--listen", "127.0.0.1:0")
	}
	return job.coordinator("--listen", ":0")
}

// session returns the arguments of ssh. Its standard input brings the token, and then size bytes of program.
func (s SSH) session(job Job, host, port string, size int) ([]string, error) {
	var args []string
	// For each option, ssh takes the first value that it is given.
	for _, option := range slices.Concat(s.Options, []string{"BatchMode=yes", "ConnectTimeout=10", "ServerAliveInterval=5", "ExitOnForwardFailure=yes"}) {
		args = append(args, "-o", option)
	}
	if s.Tunnel {
		// Below the ports that Linux hands out by itself.
		remote := strconv.Itoa(20000 + rand.IntN(12000))
		args, port = append(args, "-R", "127.0.0.1:"+remote+":127.0.0.1:"+port), remote
	}
	script, err := render("ssh.sh.tmpl", struct {
		SSH
		Port   string
		Size   int
		Worker []string
	}{s, port, size, job.worker("--tethered", "--quiet", "--patience", "30s", "--threads", strconv.Itoa(s.Threads))})
	return append(args, "-T", "--", host, "sh -c "+word(script)), err
}

func (s SSH) upload() ([]byte, error) {
	if s.Program != "" {
		return nil, nil
	}
	path, err := os.Executable()
	if err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

// Commands returns what Run would run, with PORT for the coordinator's port.
func (s SSH) Commands(job Job) (string, error) {
	program, err := s.upload()
	if err != nil {
		return "", err
	}
	var text strings.Builder
	fmt.Fprintln(&text, "sounder", shell(s.coordinator(job)))
	for _, host := range s.Hosts {
		args, err := s.session(job, host, "PORT", len(program))
		if err != nil {
			return "", err
		}
		fmt.Fprintln(&text, "ssh", shell(args))
	}
	return text.String(), nil
}

// Run calls coordinate with the coordinator's command line, and keeps the hosts at work until it returns.
// If no host can work, it stops the coordinator.
func (s SSH) Run(ctx context.Context, job Job, coordinate func(context.Context, []string) error) error {
	if _, err := exec.LookPath("ssh"); err != nil {
		return explain("ssh", err)
	}
	program, err := s.upload()
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	earlier, _ := rundir.ReadContact(job.Run)
	hopeless := make(chan bool)
	go func() {
		failed := s.staff(ctx, job, earlier, program)
		if failed {
			stop()
		}
		hopeless <- failed
	}()
	err = coordinate(ctx, s.coordinator(job))
	if stop(); <-hopeless && err != nil {
		return fmt.Errorf("no host could work. Check that 'ssh HOST' needs no password; give --tunnel if the hosts cannot dial this machine, "+
			"and --program if they cannot run a copy of this Sounder\n%w", err)
	}
	return err
}

// staff waits for the coordinator to listen, runs every host, and reports whether all of them failed.
func (s SSH) staff(ctx context.Context, job Job, earlier rundir.Contact, program []byte) bool {
	contact := earlier
	for contact.Published.Equal(earlier.Published) {
		if !sleep(ctx, 20*time.Millisecond) {
			return false
		}
		contact, _ = rundir.ReadContact(job.Run)
	}
	var hosts sync.WaitGroup
	failures := make([]error, len(s.Hosts))
	for i, host := range s.Hosts {
		hosts.Go(func() {
			if failures[i] = s.keep(ctx, job, host, contact, program); failures[i] != nil {
				s.Log.Warn("going on without a host", zap.String("host", host), zap.Error(failures[i]))
			}
		})
	}
	hosts.Wait()
	return !slices.Contains(failures, nil)
}

// keep runs a host's worker, and starts it again if it is killed or its session breaks.
func (s SSH) keep(ctx context.Context, job Job, host string, contact rundir.Contact, program []byte) error {
	for reached := false; ; {
		started, err := s.attempt(ctx, job, host, contact, program)
		if err == nil || ctx.Err() != nil {
			return nil //nolint:nilerr // A session that the run's end cut short has not failed.
		}
		// A shell reports a signal, and ssh a broken session, by a status above 128.
		exit, exited := errors.AsType[*exec.ExitError](err)
		if reached = reached || started; !reached || !exited || exit.ExitCode() > 0 && exit.ExitCode() <= 128 {
			return explain("ssh", err)
		}
		if started {
			s.Log.Warn("lost a host, and will keep trying it", zap.String("host", host))
		}
		if !sleep(ctx, redialAfter) {
			return nil
		}
	}
}

func (s SSH) attempt(ctx context.Context, job Job, host string, contact rundir.Contact, program []byte) (started bool, err error) {
	_, port, _ := net.SplitHostPort(contact.Address)
	args, err := s.session(job, host, port, len(program))
	if err != nil {
		return false, err
	}
	cmd := exec.CommandContext(ctx, "ssh", args...)
	tether, err := cmd.StdinPipe()
	if err != nil {
		return false, err
	}
	var output bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.Cancel, cmd.WaitDelay = &output, s.Stderr, tether.Close, 3*time.Second
	if err := cmd.Start(); err != nil {
		return false, err
	}
	// If this fails the session is over, which Wait reports.
	_, _ = io.Copy(tether, io.MultiReader(strings.NewReader(contact.Token+"\n"), bytes.NewReader(program)))
	err = cmd.Wait()
	return strings.Contains(output.String(), "started"), err
}

func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
