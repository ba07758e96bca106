//go:build linux

package clustertest

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// long leaves time for several faults, at well under a millisecond a round.
	long  = "train beam.csv --hidden 32,32 --scale 4 --rounds 5000 "
	short = "train beam.csv --hidden 16 --scale 4 --rounds 300 "
	// open also lets a test follow the run.
	open = " --listen 127.0.0.1:0 --metrics 0 "
)

var models sync.Map

// sameModel compares a run's model with that of the same training on threads.
func (s *sandbox) sameModel(run, training string) {
	s.Helper()
	if _, known := models.Load(training); !known {
		s.sounder(training + "--threads 1 --out reference").exits(0)
		models.Store(training, s.read("reference/model.json"))
		s.check(os.RemoveAll(s.path("reference")))
	}
	if want, _ := models.Load(training); s.read(run+"/model.json") != want {
		s.Error("the model differs from that of an unbroken run on threads")
	}
}

func (s *sandbox) worker(name string) *process {
	return s.sounder("worker --join run --threads 1 --name " + name)
}

// dial connects from inside the process's network namespace.
func (p *process) dial(_ context.Context, network, address string) (connection net.Conn, err error) {
	if p.namespace == "" {
		return net.Dial(network, address)
	}
	namespace, err := os.Open("/run/netns/" + p.namespace)
	if err != nil {
		return nil, err
	}
	defer namespace.Close()
	done := make(chan struct{})
	go func() {
		defer close(done)
		// Never unlocked, the thread ends with this goroutine.
		runtime.LockOSThread()
		if err = unix.Setns(int(namespace.Fd()), unix.CLONE_NEWNET); err == nil {
			connection, err = net.Dial(network, address)
		}
	}()
	<-done
	return connection, err
}

// metric reads a coordinator's metric, which is 0 until it exists.
func (p *process) metric(name string) float64 {
	p.s.Helper()
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: p.dial}}
	response, err := client.Get("http://" + p.says(`serving metrics.*"(127.0.0.1:\d+)"`) + "/metrics")
	p.s.check(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	p.s.check(err)
	match := regexp.MustCompile(`(?m)^` + regexp.QuoteMeta(name) + ` (.*)$`).FindSubmatch(text)
	if match == nil {
		return 0
	}
	value, err := strconv.ParseFloat(string(match[1]), 64)
	p.s.check(err)
	return value
}

func (p *process) reaches(name string, value float64) {
	p.s.Helper()
	p.s.eventually(name+" reaches "+strconv.Itoa(int(value)), func() bool { return p.metric(name) >= value })
}

// advances waits for more rounds than can have been in flight.
func (p *process) advances() { p.reaches("sounder_round", p.metric("sounder_round")+20) }

// uses waits until a worker has done some more work.
func (p *process) uses(worker string) {
	rows := `sounder_worker_rows_total{worker="` + worker + `"}`
	p.reaches(rows, p.metric(rows)+2000)
}

// survives logs what a fault costs, for docs/benchmarks.md.
func (p *process) survives(fault string, cause func()) {
	began := time.Now()
	cause()
	p.advances()
	p.s.Logf("cost of %s: %.2f s", fault, time.Since(began).Seconds())
}
