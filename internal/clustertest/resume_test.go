//go:build linux

package clustertest

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// interrupted leaves a run with a checkpoint, and returns the checkpoint's path.
func (s *sandbox) interrupted(run string) string {
	c := s.sounder(long + "--threads 1 --metrics 0 --out " + run)
	c.advances()
	c.signal(syscall.SIGINT)
	c.exits(1)
	saved, _ := filepath.Glob(s.path(run + "/checkpoints/*"))
	if len(saved) != 1 {
		s.Fatalf("the checkpoints are %v", saved)
	}
	return saved[0]
}

func TestKilledAtAnyMoment(t *testing.T) {
	s := newSandbox(t)
	random := rand.New(rand.NewPCG(1, 2))
	// The early kills fall while the directory is being made. A stop saves, so a kill soon after falls in the saving.
	for i := range 30 {
		c := s.sounder(long + "--threads 1 --resume --out run")
		if time.Sleep(time.Duration(random.IntN(1+3*i)) * time.Millisecond); i%2 == 1 {
			_ = c.Process.Signal(syscall.SIGTERM)
			time.Sleep(time.Duration(random.IntN(3000)) * time.Microsecond)
		}
		c.kill()
	}
	s.sounder(long + "--resume --out run").exits(0)
	s.sameModel("run", long)
	if litter, _ := filepath.Glob(s.path("run/.sounder-*")); len(litter) > 0 || s.exists("run/checkpoints") {
		t.Errorf("the run is left with checkpoints, or with %v", litter)
	}
	s.sounder("resume run").exits(0).says("has finished")
	s.sounder(long + "--resume --seed 2 --out run").exits(2).says("other settings")
}

func TestRefusalsDestroyNothing(t *testing.T) {
	s := newSandbox(t)
	checkpoint := s.interrupted("run")
	sound, data := s.read(checkpoint), s.read("beam.csv")

	for _, damaged := range []string{"", sound[:len(sound)/2], sound[:100] + string([]byte{sound[100] ^ 1}) + sound[101:]} {
		s.write(checkpoint, damaged)
		if s.sounder("resume run").exits(2).says("checkpoint .* is damaged"); s.read(checkpoint) != damaged {
			t.Error("the damaged checkpoint was replaced")
		}
	}
	s.write(checkpoint, sound)

	last := strings.LastIndexAny(data, "12345678")
	s.write("beam.csv", data[:last]+"9"+data[last+1:])
	s.sounder("resume run").exits(2).says("beam.csv has changed")

	s.write("moved.csv", strings.ReplaceAll(data, "\n", "\r\n"))
	c := s.sounder("resume run --data moved.csv" + open)
	c.says("waiting for workers")
	contact := s.read("run/address") + s.read("run/token")
	s.sounder("resume run --data moved.csv --workers 1").exits(2).says("another process is already training")
	if s.read("run/address")+s.read("run/token") != contact || s.read(checkpoint) != sound {
		t.Error("a refused coordinator changed the run")
	}
	c.kill()
	s.sounder("resume run --data moved.csv --workers 0").exits(0)
	s.write("beam.csv", data)
	s.sameModel("run", long)
}

func TestAFullDisk(t *testing.T) {
	s := newSandbox(t)
	s.needRoot()
	s.check(os.Mkdir(s.path("disk"), 0o755))
	if err := syscall.Mount("tmpfs", s.path("disk"), "tmpfs", 0, "size=2m"); err != nil {
		s.lack("leave to mount: " + err.Error())
	}
	t.Cleanup(func() { s.check(syscall.Unmount(s.path("disk"), syscall.MNT_DETACH)) })
	checkpoint := s.interrupted("disk/run")
	sound := s.read(checkpoint)
	if os.WriteFile(s.path("disk/filler"), make([]byte, 2<<20), 0o600) == nil {
		t.Fatal("the disk is not full")
	}

	c := s.sounder("resume disk/run --metrics 0")
	c.advances()
	c.signal(syscall.SIGTERM)
	c.exits(1).says("cannot save a checkpoint.*no space left")
	s.sounder("resume disk/run").exits(1).says("no space left(?s:.*)Nothing that was saved is lost")
	if s.read(checkpoint) != sound || s.exists("disk/run/model.json") {
		t.Error("the full disk changed the checkpoint, or left part of a model")
	}
	s.check(os.Remove(s.path("disk/filler")))
	s.sounder("resume disk/run").exits(0)
	s.sameModel("disk/run", long)
}
