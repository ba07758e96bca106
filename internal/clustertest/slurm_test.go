//go:build linux

package clustertest

import (
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
)

// startSlurm starts munge, a controller and one node that claims four cores.
func (s *sandbox) startSlurm() {
	s.needRoot()
	s.need("munged", "slurmctld", "slurmd", "sbatch", "srun", "salloc", "scancel", "squeue", "sinfo")
	host, err := os.Hostname()
	s.check(err)
	host, _, _ = strings.Cut(host, ".")
	s.write("munge.key", strings.Repeat(s.dir, 8))
	s.write("slurm.conf", strings.NewReplacer("DIR", s.dir, "HOST", host, "PORT1", s.freePort(), "PORT2", s.freePort()).Replace(`
ClusterName=test
SlurmctldHost=HOST(127.0.0.1)
SlurmctldPort=PORT1
SlurmdPort=PORT2
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=DIR/munge.socket
StateSaveLocation=DIR/state
SlurmdSpoolDir=DIR/spool
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/slurmd.pid
ProctrackType=proctrack/linuxproc
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=HOST NodeAddr=127.0.0.1 CPUs=4
PartitionName=short Nodes=ALL Default=YES
`))
	s.env = append(s.env, "SLURM_CONF="+s.path("slurm.conf"))
	s.start("munged", "--foreground", "--force", "--key-file=munge.key", "--socket="+s.path("munge.socket"),
		"--pid-file=munge.pid", "--seed-file=munge.seed", "--log-file=munge.log")
	s.eventually("munge listens", func() bool { return s.exists("munge.socket") })
	controller := s.start("slurmctld", "-D")
	s.Cleanup(func() { _ = syscall.Kill(-controller.Process.Pid, syscall.SIGKILL) })
	controller.says("Running as primary")
	s.start("slurmd", "-D")
	s.eventually("the node is up", func() bool { return s.start("sinfo", "-ho", "%t").exits(0).output() == "idle\n" })
}

func TestSlurm(t *testing.T) {
	s := newSandbox(t)
	s.startSlurm()
	drained := func() bool { return s.start("squeue", "-h").exits(0).output() == "" }

	job := s.sounder("launch slurm --workers 2 --threads 2 --sbatch=--partition=short " + long + "--min-workers 2 --out run").exits(0).says(`Submitted job (\d+)`)
	log := "sounder-" + job + ".log"
	s.eventually("it trains", func() bool { return s.exists(log) && strings.Contains(s.read(log), "training") })
	if count := strings.Count(s.read(log), `"threads": 2, "workers"`); count != 2 {
		t.Errorf("%d workers joined with their two cores:\n%s", count, s.read(log))
	}
	// This is the signal that comes before the time limit.
	s.start("scancel", "--batch", "--signal=TERM", job).exits(0)
	s.eventually("the job ends", drained)
	if !strings.Contains(s.read(log), "stopped and saved") {
		t.Errorf("the job did not stop cleanly:\n%s", s.read(log))
	}
	s.sounder("launch slurm --workers 1 --wait resume run").exits(0).says("has finished")
	s.sameModel("run", long)

	s.start("salloc", slices.Concat([]string{"--ntasks=3", program()}, strings.Fields("launch slurm "+short+"--min-workers 3 --out"), []string{"it's $HOME"})...).exits(0)
	s.sameModel("it's $HOME", short)
	s.eventually("the allocation ends", drained)
}
