//go:build linux

package clustertest

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

// startSSH starts sshd, and returns the flags that make any host's name reach it.
func (s *sandbox) startSSH() string {
	s.need("sshd", "ssh", "ssh-keygen")
	for _, key := range []string{"host", "user"} {
		s.start("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key).exits(0)
	}
	port := s.freePort()
	s.check(os.Mkdir(s.path("remote"), 0o700))
	s.write("sshd.conf", strings.NewReplacer("DIR", s.dir, "PORT", port).Replace(`
ListenAddress 127.0.0.1:PORT
HostKey DIR/host
AuthorizedKeysFile DIR/user.pub
PidFile none
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
SetEnv TMPDIR=DIR/remote HOME=DIR `+s.marker()+"\n"))
	s.write("known", "test "+s.read("host.pub"))
	if os.Geteuid() == 0 {
		// Debian's sshd wants it, and its service would have made it.
		s.check(os.MkdirAll("/run/sshd", 0o755))
	}
	sshd, _ := exec.LookPath("sshd")
	s.start(sshd, "-D", "-e", "-f", s.path("sshd.conf")).says("listening")
	return " -o HostName=127.0.0.1 -o Port=" + port + " -o HostKeyAlias=test -o UserKnownHostsFile=known -o IdentityFile=user -o IdentitiesOnly=yes -o IdentityAgent=none "
}

func TestSSH(t *testing.T) {
	s := newSandbox(t)
	launch := "launch ssh --threads 1" + s.startSSH()
	clean := func() bool {
		left, err := os.ReadDir(s.path("remote"))
		return err == nil && len(left) == 0 && len(s.processes(anyWorker)) == 0
	}

	c := s.sounder(launch + "--hosts ada,bob " + long + "--min-workers 2 --metrics 0 --out run")
	c.advances()
	for _, pid := range s.processes(anyWorker) {
		s.check(syscall.Kill(pid, syscall.SIGKILL))
	}
	c.says("lost a host(?s:.*)worker joined")
	c.advances()
	c.kill()
	s.eventually("a killed launch has left nothing on the hosts", clean)

	s.sounder(launch + "--hosts ada,nobody-at-all@bob --tunnel --program " + program() + " resume run").exits(0).says("going on without a host")
	s.sameModel("run", long)
	s.eventually("nothing is left on the hosts", clean)

	s.sounder(launch + "--hosts ada --program /missing " + short + "--out other").exits(1).says("no host could work")
}
