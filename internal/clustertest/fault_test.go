//go:build linux

package clustertest

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
)

func TestWorkersAreKilledFrozenAndAllLost(t *testing.T) {
	s := newSandbox(t)
	a, b := s.worker("a"), s.worker("b")
	a.says("waiting for the coordinator")
	c := s.sounder(long + open + "--min-workers 2 --out run")
	c.uses("a")
	c.uses("b")
	c.survives("a frozen worker", func() { a.signal(syscall.SIGSTOP) })
	if c.metric(`sounder_workers{state="gone"}`) > 0 {
		t.Error("the run waited for the frozen worker's connection to die")
	}
	a.signal(syscall.SIGCONT)
	c.uses("a")
	c.survives("a killed worker", b.kill)

	a.kill()
	c.says(`worker lost(?s:.*)worker lost(?s:.*)waiting for workers`)
	s.eventually("status says so", func() bool {
		return strings.Contains(s.sounder("status run").exits(0).output(), "run is waiting for workers")
	})
	last := s.worker("last")
	watching := s.sounder("status run --watch")
	c.exits(0)
	last.exits(0)
	watching.exits(0).says(`run is finished\nfit \S+ round 5000 \(100%\)(?s:.*)last +gone +1 +0 +[1-9]\d+ `)
	s.sameModel("run", long)
}

func TestCoordinatorIsKilledAndStopped(t *testing.T) {
	s := newSandbox(t)
	c := s.sounder(long + open + "--out run")
	address := c.says(`listening.*?"(127.0.0.1:\d+)"`)
	joined, dialled := s.worker("joined"), s.sounder("worker --threads 1 --name dialled --token-file run/token --coordinator "+address)
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM, syscall.SIGKILL, syscall.SIGINT} {
		c.advances()
		c.signal(signal)
		if <-c.done; signal != syscall.SIGKILL {
			c.exits(1).says("stopped and saved")
		}
		s.sounder("status run").exits(0).says("run is stopped")
		c = s.sounder("resume run --metrics 0 --min-workers 2")
	}
	c.exits(0)
	joined.exits(0)
	dialled.exits(0)
	s.sameModel("run", long)
}

func TestLocalWorkersDieWithTheirCoordinator(t *testing.T) {
	s := newSandbox(t)
	c := s.sounder(long + "--workers 2 --metrics 0 --out run")
	c.advances()
	if workers := s.processes(anyWorker); len(workers) != 2 {
		t.Fatalf("the workers are %v", workers)
	}
	c.kill()
	s.eventually("the workers have gone", func() bool { return len(s.processes("")) == 0 })

	// The run is resumed on workers of its own, and a frozen one does not outlast it.
	c = s.sounder("resume run --metrics 0")
	c.advances()
	s.check(syscall.Kill(s.processes(anyWorker)[0], syscall.SIGSTOP))
	if c.exits(0); len(s.processes("")) > 0 {
		t.Error("a worker outlived the run")
	}
	s.sameModel("run", long)
}

func Test64WorkersJoinAtOnce(t *testing.T) {
	s := newSandbox(t)
	s.sounder("simulate --rows 16 --cells loss_8000_* --out few.csv").exits(0)
	header, rows, _ := strings.Cut(s.read("few.csv"), "\n")
	s.write("many.csv", header+"\n"+strings.Repeat(rows, 256))
	const training = "train many.csv --target loss_* --hidden 8 --scale 64 --rounds 60 "
	var workers []*process
	for i := range 64 {
		workers = append(workers, s.worker(fmt.Sprint(i)))
	}
	s.sounder(training + open + "--min-workers 64 --out run").exits(0)
	for _, w := range workers {
		w.exits(0)
	}
	var status struct {
		Cluster struct{ Workers []struct{ Rows int } }
	}
	s.check(json.Unmarshal([]byte(s.sounder("status run --json").exits(0).output()), &status))
	used := 0
	for _, w := range status.Cluster.Workers {
		used += min(w.Rows, 1)
	}
	if len(status.Cluster.Workers) != 64 || used < 16 {
		t.Errorf("%d workers joined, and %d were used", len(status.Cluster.Workers), used)
	}
	s.sameModel("run", training)
}

func TestAModelOver4MiB(t *testing.T) {
	s := newSandbox(t)
	s.sounder("simulate --rows 128 --out maps.npz").exits(0)
	const training = "train maps.npz --hidden 1500 --method backprop --rounds 3 "
	s.sounder(training + "--workers 2 --out run").exits(0)
	s.sameModel("run", training)
}

// TestPartition cuts a worker's network namespace off, so that its packets vanish.
func TestPartition(t *testing.T) {
	s := newSandbox(t)
	s.needRoot()
	s.need("ip")
	here, there := fmt.Sprint("sounder-a", os.Getpid()), fmt.Sprint("sounder-b", os.Getpid())
	ip := func(line string) { s.start("ip", strings.Fields(line)...).exits(0) }
	for _, name := range []string{here, there} {
		ip("netns add " + name)
		t.Cleanup(func() { ip("netns delete " + name) })
		ip("-n " + name + " link set lo up")
	}
	ip("-n " + here + " link add wire type veth peer name wire netns " + there)
	for name, address := range map[string]string{here: "10.0.0.1/24", there: "10.0.0.2/24"} {
		ip("-n " + name + " address add " + address + " dev wire")
		ip("-n " + name + " link set wire up")
	}
	in := func(name, line string) *process {
		return s.start("ip", append([]string{"netns", "exec", name, program()}, strings.Fields(line)...)...)
	}
	near, far := in(here, "worker --join run --threads 1 --name near"), in(there, "worker --join run --threads 1 --name far")
	c := in(here, long+"--listen 10.0.0.1:0 --metrics 0 --min-workers 2 --out run")
	c.namespace = here
	c.uses("far")
	c.survives("a partition", func() { ip("-n " + there + " link set wire down") })
	c.says(`worker is (behind|silent).*"far"`)
	ip("-n " + there + " link set wire up")
	// Only the worker that was cut off is left to finish.
	near.kill()
	c.exits(0)
	far.exits(0)
	s.sameModel("run", long)
}

func TestMemoryIsFlatOver100000Rounds(t *testing.T) {
	s := newSandbox(t)
	w := s.worker("w")
	c := s.sounder("train beam.csv --hidden 2 --method backprop --scale 2 --rounds 1000000000" + open + "--out run")
	resident := func(p *process) float64 {
		kib, err := strconv.ParseFloat(regexp.MustCompile(`RssAnon:\s*(\d+)`).FindStringSubmatch(s.read(fmt.Sprintf("/proc/%d/status", p.Process.Pid)))[1], 64)
		s.check(err)
		return kib / 1024
	}
	var readings [][3]float64
	for round := 10_000.; round <= 110_000; round += 10_000 {
		c.reaches("sounder_round", round)
		readings = append(readings, [3]float64{resident(c), resident(w), c.metric("go_goroutines")})
	}
	first, last := readings[0], readings[len(readings)-1]
	t.Logf("coordinator MiB, worker MiB and goroutines: %.1f, and 100,000 rounds later %.1f", first, last)
	// 100 bytes a round would be 10 MiB.
	if last[0] > first[0]+8 || last[1] > first[1]+8 || last[2] > first[2]+4 {
		t.Errorf("they grew: %.1f", readings)
	}
}

func TestWatching(t *testing.T) {
	s := newSandbox(t)
	c := s.sounder("train beam.csv --rounds 1000000000 --workers 1 --metrics :0 --health 0 --json --out run")
	connection, err := grpc.NewClient("passthrough:///"+c.says(`serving health.*"(127.0.0.1:\d+)"`), grpc.WithTransportCredentials(insecure.NewCredentials()))
	s.check(err)
	defer connection.Close()
	if health, err := healthpb.NewHealthClient(connection).Check(t.Context(), &healthpb.HealthCheckRequest{}); health.GetStatus() != healthpb.HealthCheckResponse_SERVING {
		t.Errorf("health is %v: %v", health, err)
	}
	c.reaches(`sounder_wire_bytes_total{kind="result"}`, 1)
	s.eventually("there is a status", func() bool { return strings.Contains(s.sounder("status run").exits(0).output(), " left\n") })
	s.sounder("bench --live run").exits(0).says(`cluster=1 +\d`)

	token := strings.TrimSpace(s.read("run/token"))
	if info, err := os.Stat(s.path("run/token")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the token's file is %v: %v", info, err)
	}
	for _, pid := range s.processes("") {
		if strings.Contains(s.read(fmt.Sprintf("/proc/%d/cmdline", pid)), token) {
			t.Error("the token is on a command line")
		}
	}
	for line := range strings.Lines(c.output()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, token) {
			t.Errorf("a line of the log is %s", line)
		}
	}
	s.env = []string{"SOUNDER_TOKEN=" + strings.ToLower(token)}
	s.sounder("worker --coordinator " + s.read("run/address")).exits(2).says("wrong token")
}
