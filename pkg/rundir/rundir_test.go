package rundir

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/train"
	"example.com/sounder/pkg/work"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func smallData() *dataset.Set {
	return dataset.NewSet(dataset.Matrix{Rows: 3, Cols: 1, Data: []float32{1, 2, 3}}, dataset.Matrix{Rows: 3, Cols: 1, Data: []float32{2, 4, 7}})
}

// testdata/version1 was written by an earlier build. If this fails, runs in progress would be misread:
// raise Version and add a sample, and do not edit this one.
func TestStoredRunIsRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "run")
	check(t, os.CopyFS(path, os.DirFS("testdata/version1")))
	if state := StateOf(path); state != Stopped {
		t.Errorf("the run is %s", state)
	}
	run, err := Open(path)
	check(t, err)
	defer run.Close()
	digest, err := Digest(smallData())
	check(t, err)
	want := Settings{Data: "/data/line.csv", Digest: digest, Reading: dataset.Options{Target: "y"}, Options: train.Options{Hidden: []int{2}, Rounds: 100, Seed: 7, Scale: 2}}
	if !run.Matches(want) || StateOf(path) != Running {
		t.Errorf("the settings are %+v, want %+v", run.Settings, want)
	}
	placement, err := run.Placement()
	if check(t, err); placement != (Placement{Workers: 2, Listen: ":0"}) {
		t.Errorf("the placement is %+v", placement)
	}
	c, err := run.Load("fold/1")
	check(t, err)
	if c.Rounds != 40 || c.Checked != 2 || !reflect.DeepEqual(c.Memory, [][]float32{{1, 2}, {3}}) || !reflect.DeepEqual(c.Best, []float32{0.5, -1}) ||
		!reflect.DeepEqual(c.Pending, []*work.Task{{Kind: work.Probe, Round: 40, Blocks: 4, Weights: []float32{1, 2}, Params: []float32{3}}}) {
		t.Errorf("the checkpoint is %+v", c)
	}
	status, err := ReadStatus(path)
	if check(t, err); status.Round != 40 || status.Cluster.Workers[0].RowsPerSecond != 1280 {
		t.Errorf("the status is %+v", status)
	}
	// The history has a line cut short by a crash, and rounds that were repeated after it.
	history, err := History(path)
	if check(t, err); !reflect.DeepEqual(history, []Entry{{Fit: "fold/1", Round: 20, Energy: 0.9}, {Fit: "fold/1", Round: 30, Energy: 0.7}, {Fit: "fold/1", Round: 40, Energy: 0.5}}) {
		t.Errorf("the history is %+v", history)
	}
}

func TestAnotherVersionIsRefused(t *testing.T) {
	path := t.TempDir()
	check(t, os.WriteFile(filepath.Join(path, settingsFile), []byte(`{"version": 2}`), 0o644))
	if _, err := Open(path); !badinput.Is(err) || !strings.Contains(err.Error(), "version 2") {
		t.Errorf("got %v", err)
	}
}

func TestARunIsMadeOnceAndHeldByOne(t *testing.T) {
	path := t.TempDir()
	for _, litter := range []string{lockFile, ".sounder-X.tmp"} {
		check(t, os.WriteFile(filepath.Join(path, litter), nil, 0o644))
	}
	run, err := Create(path, Settings{})
	check(t, err)
	_, createErr := Create(path, Settings{})
	if _, openErr := Open(path); !badinput.Is(createErr) || !badinput.Is(openErr) {
		t.Errorf("a second Create returned %v, and Open %v", createErr, openErr)
	}
	check(t, run.Close())
	run, err = Open(path)
	check(t, err)
	check(t, run.Close())
}

func TestDigestSeesEveryChange(t *testing.T) {
	seen := map[string]bool{}
	for i, change := range []func(*dataset.Set){
		func(*dataset.Set) {},
		func(s *dataset.Set) { s.X.Data[2]++ },
		func(s *dataset.Set) { s.Y.Data[0]++ },
		func(s *dataset.Set) { s.X, s.Y = s.Y, s.X },
		func(s *dataset.Set) { s.X, s.Y = s.X.Slice(0, 2), s.Y.Slice(0, 2) },
		func(s *dataset.Set) { s.Columns.Inputs[0].Name = "depth" },
	} {
		data := smallData()
		change(data)
		digest, err := Digest(data)
		if check(t, err); seen[digest] {
			t.Errorf("change %d is not seen", i)
		}
		seen[digest] = true
	}
}

func TestAFitResumesFromEveryRound(t *testing.T) {
	threads := work.NewThreads(1)
	defer threads.Close()
	for _, method := range search.Methods {
		problem, err := train.Prepare(smallData(), train.Options{Method: method, Hidden: []int{3, 2}, Rounds: 24, Scale: 2})
		check(t, err)
		blocks, err := problem.Blocks(t.Context(), problem.Data, problem.Rows, nil)
		check(t, err)
		job := problem.Job("final", blocks)
		want, err := (&train.Trainer{Threads: threads}).Fit(t.Context(), job)
		check(t, err)
		run, err := Create(t.TempDir(), Settings{})
		check(t, err)
		var got *train.Outcome
		for err = context.Canceled; errors.Is(err, context.Canceled); {
			ctx, stop := context.WithCancel(t.Context())
			got, err = (&train.Trainer{Threads: threads, Checkpoints: run, Progress: func(train.Progress) { stop() }}).Fit(ctx, job)
			stop()
		}
		if check(t, errors.Join(err, run.Close())); want.BestRound == 0 || !reflect.DeepEqual(got.Best, want.Best) {
			t.Errorf("%s: stopped after every round, the fit ends elsewhere", method)
		}
	}
}
