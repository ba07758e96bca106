//go:build linux

package clustertest

import (
	"bytes"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// patience is long because no test is about speed.
const patience = 3 * time.Minute

var scratch string

func TestMain(m *testing.M) {
	var err error
	if scratch, err = os.MkdirTemp("", "sounder-"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(scratch)
	m.Run()
}

// program builds Sounder, and returns its path.
var program = sync.OnceValue(func() string {
	// Go's test cache knows only the files that a test has looked at.
	for _, dir := range []string{"cmd", "coordinator", "internal", "pkg", "scripts", "worker"} {
		_ = filepath.WalkDir(filepath.Join("../..", dir), func(path string, _ fs.DirEntry, _ error) error {
			_, err := os.Stat(path)
			return err
		})
	}
	path := filepath.Join(scratch, "sounder")
	build := exec.Command("go", "build", "-ldflags=-s", "-o", path, "../../cmd/sounder")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, output))
	}
	return path
})

// sandbox is a test's directory, and the environment of its processes.
type sandbox struct {
	*testing.T
	dir string
	env []string
}

func newSandbox(t *testing.T) *sandbox {
	if testing.Short() {
		t.Skip("runs real processes")
	}
	// The path is short, since sockets go in it.
	dir, err := os.MkdirTemp(scratch, "")
	s := &sandbox{T: t, dir: dir}
	s.check(err)
	s.write("beam.csv", s.read(absolute("../../examples/beam.csv")))
	t.Cleanup(func() {
		s.eventually("no process is left", func() bool { return len(s.processes("")) == 0 })
	})
	return s
}

func absolute(path string) string {
	full, _ := filepath.Abs(path)
	return full
}

func (s *sandbox) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *sandbox) lack(what string) {
	if os.Getenv("CI") == "true" {
		s.Fatal("needs", what)
	}
	s.Skip("needs", what)
}

func (s *sandbox) need(programs ...string) {
	for _, name := range programs {
		if _, err := exec.LookPath(name); err != nil {
			s.lack(name)
		}
	}
}

func (s *sandbox) needRoot() {
	if os.Geteuid() != 0 {
		s.lack("root")
	}
}

func (s *sandbox) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.dir, name)
}

func (s *sandbox) read(name string) string {
	s.Helper()
	content, err := os.ReadFile(s.path(name))
	s.check(err)
	return string(content)
}

func (s *sandbox) write(name, content string) {
	s.check(os.WriteFile(s.path(name), []byte(content), 0o600))
}

func (s *sandbox) exists(name string) bool {
	_, err := os.Stat(s.path(name))
	return err == nil
}

func (s *sandbox) eventually(what string, holds func() bool) {
	s.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			s.Fatalf("gave up waiting until %s", what)
		}
	}
}

func (s *sandbox) freePort() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.check(err)
	defer listener.Close()
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
}

// marker is inherited by every process that a test starts, however indirectly.
func (s *sandbox) marker() string { return "SOUNDER_TEST_SANDBOX=" + s.dir }

// processes lists the sandbox's live processes whose command line begins with a match of pattern.
func (s *sandbox) processes(pattern string) (pids []int) {
	paths, _ := filepath.Glob("/proc/[0-9]*")
	for _, path := range paths {
		if environment, _ := os.ReadFile(path + "/environ"); !bytes.Contains(environment, []byte(s.marker()+"\x00")) {
			continue
		}
		if line, _ := os.ReadFile(path + "/cmdline"); regexp.MustCompile("^" + pattern).Match(line) {
			pid, _ := strconv.Atoi(filepath.Base(path))
			pids = append(pids, pid)
		}
	}
	return pids
}

const anyWorker = `[^\x00]*sounder\x00worker`

type process struct {
	*exec.Cmd
	s    *sandbox
	log  string
	done chan struct{}
	// namespace names the network namespace that it listens in, if not the test's.
	namespace string
}

// start runs a program until the test ends. Its standard output and error go to one file.
func (s *sandbox) start(name string, args ...string) *process {
	s.Helper()
	if name == "sounder" {
		name = program()
	}
	log, err := os.CreateTemp(s.dir, "log-")
	s.check(err)
	defer log.Close()
	p := &process{Cmd: exec.Command(name, args...), s: s, log: log.Name(), done: make(chan struct{})}
	p.Dir, p.Env, p.Stdout, p.Stderr = s.dir, append(append(os.Environ(), s.marker()), s.env...), log, log
	p.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	s.check(p.Start())
	go func() {
		_ = p.Wait()
		close(p.done)
	}()
	s.Cleanup(func() {
		p.kill()
		if output := p.output(); s.Failed() {
			s.Logf("%s\n%s", p, output[max(len(output)-2000, 0):])
		}
	})
	return p
}

func (s *sandbox) sounder(line string) *process { return s.start("sounder", strings.Fields(line)...) }

func (p *process) output() string { return p.s.read(p.log) }

func (p *process) signal(signal syscall.Signal) { p.s.check(p.Process.Signal(signal)) }

func (p *process) kill() {
	_ = p.Process.Kill()
	<-p.done
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// says waits for a pattern in the output, and returns its last group.
func (p *process) says(pattern string) string {
	p.s.Helper()
	var match []string
	p.s.eventually("the output has "+pattern, func() bool {
		ended := p.ended()
		if match = regexp.MustCompile(pattern).FindStringSubmatch(p.output()); match == nil && ended {
			p.s.Fatalf("%s ended without saying %s", p, pattern)
		}
		return match != nil
	})
	return match[len(match)-1]
}

func (p *process) exits(status int) *process {
	p.s.Helper()
	p.s.eventually(p.String()+" ends", p.ended)
	if got := p.ProcessState.ExitCode(); got != status {
		p.s.Fatalf("%s exited with %d, want %d", p, got, status)
	}
	return p
}
