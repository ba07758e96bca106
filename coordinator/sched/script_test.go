package sched

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var rewrite = flag.Bool("rewrite", false, "rewrite the scenarios' answers")

// TestScenarios plays each file in testdata. A line is an event of fit 1, and the indented lines
// after it are the scheduler's answer. A span is written first+count.
func TestScenarios(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txt")
	if len(paths) == 0 {
		t.Fatal("no scenarios")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			p := player{frozen: map[WorkerID]bool{}}
			for line := range strings.Lines(string(want)) {
				if !strings.HasPrefix(line, "  ") {
					p.out.WriteString(line)
					p.play(t, strings.TrimSpace(line))
				}
			}
			if *rewrite {
				err = os.WriteFile(path, []byte(p.out.String()), 0o644)
			} else if p.out.String() != string(want) {
				t.Errorf("the scenario went:\n%s", p.out.String())
			}
			if err != nil {
				t.Fatal(err)
			}
		})
	}
}

type player struct {
	Scheduler
	now    time.Duration
	frozen map[WorkerID]bool
	out    strings.Builder
}

func (p *player) play(t *testing.T, line string) {
	var (
		worker WorkerID
		serial uint64
		n      int
		span   Span
	)
	is := func(format string, into ...any) bool {
		_, err := fmt.Sscanf(line+";", format+";", into...)
		return err == nil
	}
	switch {
	case line == "" || line[0] == '#':
	case is("open %d lanes", &n):
		p.Open(1, n)
	case is("w%d joins with %d threads", &worker, &n):
		p.Join(worker, n, p.now)
	case is("w%d leaves", &worker):
		p.Leave(worker)
	case is("w%d freezes", &worker):
		p.frozen[worker] = true
	case is("w%d thaws", &worker):
		p.frozen[worker] = false
	case is("w%d is fetching", &worker):
		p.Fetching(worker, p.now)
	case is("w%d refuses", &worker):
		p.Refuse(worker, 1)
	case is("submit task %d", &serial):
		p.Submit(1, serial)
	case is("w%d returns task %d: %d+%d", &worker, &serial, &span.First, &span.Count):
		verdict := p.Result(worker, 1, serial, span, Timing{Computing: p.now - p.byID[worker].since}, p.now)
		fmt.Fprintln(&p.out, " ", map[Verdict]string{Fresh: "fresh", Last: "complete", Late: "late", Unasked: "unasked"}[verdict])
	case is("wait %d ms", &n):
		for range n / 10 {
			p.pass(10 * time.Millisecond)
		}
	case is("show"):
		for _, w := range p.workers {
			fmt.Fprintf(&p.out, "  w%d is %s\n", w.id, w.state)
		}
		fmt.Fprintf(&p.out, "  deserted %v, hopeless %v\n", p.Deserted(), p.Hopeless(1))
	default:
		t.Fatalf("unknown event %q", line)
	}
	p.printOrders()
}

func (p *player) pass(step time.Duration) {
	p.now += step
	for _, w := range p.workers {
		if !p.frozen[w.id] {
			p.Heard(w.id, p.now)
		}
	}
	p.Tick(p.now)
	p.printOrders()
}

func (p *player) printOrders() {
	for _, order := range p.Orders(p.now) {
		fmt.Fprintf(&p.out, "  at %v, w%d gets task %d:", p.now, order.Worker, order.Serial)
		for _, span := range order.Spans {
			fmt.Fprintf(&p.out, " %d+%d", span.First, span.Count)
		}
		p.out.WriteByte('\n')
	}
}
