package query

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/sounder/pkg/badinput"
)

var sample = must(os.ReadFile("testdata/v1/journal.jsonl"))

func TestTheStoredJournalStillReads(t *testing.T) {
	l := must(Read("testdata/v1"))
	want := Status{Strategy: Boundary, Budget: 12, Spent: 6, Answered: 3, Undefined: 1, Failed: 1, Open: 2, LastError: "exit status 1: no licence",
		Classes: map[string]int{"0": 1, "1": 1}, Rounds: []Fit{{Labels: 2, Penalty: 0.1, AtRandom: new(0.5)}}}
	if got := l.Status(); !reflect.DeepEqual(got, want) || l.Plan.Calls != (Calls{Command: "./rig", Dir: "/bench", Timeout: time.Minute, Retries: 1}) {
		t.Errorf("got %+v, %+v", got, l.Plan)
	}
	if data := l.Data(); !slices.Equal(data.X.Data, []float32{-0.5174, -0.3218, 1.4927, 1.7376}) || !slices.Equal(data.Y.Data, []float32{0, 1}) {
		t.Errorf("got %+v", data)
	}
}

func TestAJournalCutAnywhereResumesWithoutPayingTwice(t *testing.T) {
	for cut := bytes.Index(sample, []byte(`{"ask":1`)); cut < len(sample); cut += 37 {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, journalFile), sample[:cut], 0o600); err != nil {
			t.Fatal(err)
		}
		c := must(Open(dir))
		known, sent := c.where(func(q *Question) bool { return q.Answer != nil }), c.Spent
		must(c.Run(t.Context(), newTrainer(t, 1), oracleOf(func(_ context.Context, x []float64) (float64, error) {
			if sent++; slices.ContainsFunc(known, func(q *Question) bool { return slices.Equal(q.X, x) }) {
				t.Errorf("cut at %d: %v was asked again", cut, x)
			}
			if onDisk := must(Read(dir)).Spent; onDisk < sent {
				t.Errorf("cut at %d: row %d was sent with %d on disk", cut, sent, onDisk)
			}
			return side(x), nil
		})))
		c.Close()
		if sent != c.Plan.Budget || !reflect.DeepEqual(must(Read(dir)), c.Ledger) {
			t.Errorf("cut at %d: %d rows were sent in all", cut, sent)
		}
	}
}

func TestADamagedJournalIsRefusedAndLeftAlone(t *testing.T) {
	for want, change := range map[string][2]string{
		"version 2":       {`"version":1`, `"version":2`},
		"not a journal":   {"sounder-journal", "diary"},
		"line 10":         {`{"send":2}`, `{"send":`},
		"does not follow": {`{"send":3}`, `{"send":30}`},
		"2 values":        {`"y":["1"]`, `"y":["1","2"]`},
	} {
		path, text := filepath.Join(t.TempDir(), journalFile), bytes.Replace(sample, []byte(change[0]), []byte(change[1]), 1)
		if err := os.WriteFile(path, text, 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(filepath.Dir(path)); !badinput.Is(err) || !strings.Contains(err.Error(), want) || !bytes.Equal(must(os.ReadFile(path)), text) {
			t.Errorf("%s: got %v", want, err)
		}
	}
}

func FuzzJournal(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text []byte) {
		if l, length, err := replay(bytes.NewReader(text)); err == nil && (length > int64(len(text)) || l.Data().Len() > l.Status().Answered+l.Status().Given) {
			t.Fatal("the ledger does not add up")
		}
	})
}

func FuzzReply(f *testing.F) {
	f.Add([]byte("y,z\n1,\n2,red\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		if reply, err := readReply(text, 2); err == nil && (len(reply.Rows) != 2 || len(reply.Rows[1]) != len(reply.Outputs)) {
			t.Fatalf("got %v", reply)
		}
	})
}
