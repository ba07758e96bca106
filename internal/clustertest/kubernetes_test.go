//go:build linux

package clustertest

import (
	"crypto/rand"
	"encoding/json"
	"strings"
	"syscall"
	"testing"
)

func (s *sandbox) startKubernetes() {
	s.need("etcd", "kube-apiserver", "kubectl", "ssh-keygen")
	etcd, peer, port, token := "http://127.0.0.1:"+s.freePort(), "http://127.0.0.1:"+s.freePort(), s.freePort(), rand.Text()
	s.start("etcd", "--data-dir=etcd", "--unsafe-no-fsync", "--listen-client-urls="+etcd, "--advertise-client-urls="+etcd,
		"--listen-peer-urls="+peer, "--initial-advertise-peer-urls="+peer, "--initial-cluster=default="+peer)
	s.start("ssh-keygen", "-q", "-t", "ecdsa", "-m", "PEM", "-N", "", "-f", "accounts.key").exits(0)
	s.write("users.csv", token+",tester,1,system:masters\n")
	server := s.start("kube-apiserver", "--etcd-servers="+etcd, "--bind-address=127.0.0.1", "--advertise-address=127.0.0.1", "--secure-port="+port,
		"--endpoint-reconciler-type=none", "--cert-dir=certs", "--token-auth-file=users.csv", "--service-cluster-ip-range=10.0.0.0/24",
		"--service-account-key-file=accounts.key", "--service-account-signing-key-file=accounts.key", "--service-account-issuer=test")
	s.write("kubeconfig", strings.NewReplacer("PORT", port, "TOKEN", token).Replace(`
apiVersion: v1
kind: Config
clusters: [{name: test, cluster: {server: "https://127.0.0.1:PORT", certificate-authority: certs/apiserver.crt}}]
users: [{name: test, user: {token: TOKEN}}]
contexts: [{name: test, context: {cluster: test, user: test}}]
current-context: test
`))
	s.env = append(s.env, "KUBECONFIG="+s.path("kubeconfig"), "KUBECACHEDIR="+s.path("cache"))
	server.says("Serving securely")
	s.eventually("the API server is ready", func() bool {
		probe := s.start("kubectl", "get", "--raw=/readyz")
		<-probe.done
		return probe.ProcessState.Success()
	})
}

func (s *sandbox) kubectl(line string) string {
	s.Helper()
	return s.start("kubectl", strings.Fields(line)...).exits(0).output()
}

// runPod does a kubelet's part: it runs the container of a Job as the API server has it. The
// replacer stands in for the Service's name and for the pod's own network.
func (s *sandbox) runPod(job string, network *strings.Replacer) *process {
	var container struct {
		Command, Args []string
		Env           []struct {
			Name      string
			ValueFrom struct{ SecretKeyRef struct{ Name, Key string } }
		}
	}
	s.check(json.Unmarshal([]byte(s.kubectl("-n strict get job "+job+" -o jsonpath={.spec.template.spec.containers[0]}")), &container))
	pod := *s
	for _, variable := range container.Env {
		from := variable.ValueFrom.SecretKeyRef
		var data map[string][]byte
		s.check(json.Unmarshal([]byte(s.kubectl("-n strict get secret "+from.Name+" -o jsonpath={.data}")), &data))
		pod.env = []string{variable.Name + "=" + string(data[from.Key])}
	}
	for i, arg := range container.Args {
		container.Args[i] = network.Replace(arg)
	}
	return pod.start(container.Command[0], container.Args...)
}

func TestKubernetes(t *testing.T) {
	s := newSandbox(t)
	s.startKubernetes()
	s.kubectl("create namespace strict")
	s.kubectl("label namespace strict pod-security.kubernetes.io/warn=restricted")
	const launch = "launch kubernetes --namespace strict --name beam "
	const create = launch + "--image sounder --claim data " + long + "--min-workers 2 --metrics 0 --out $run"
	if output := s.sounder(create).exits(0).output(); strings.Contains(output, "Warning") {
		t.Errorf("the API server objects:\n%s", output)
	}
	s.sounder(create).exits(1).says("choose another --name")

	address := "127.0.0.1:" + s.freePort()
	network := strings.NewReplacer("beam:7070", address, ":7070", address, "0.0.0.0:7071", "127.0.0.1:0", "$$", "$")
	evicted, kept := s.runPod("beam-workers", network), s.runPod("beam-workers", network)
	c := s.runPod("beam-coordinator", network)
	c.advances()
	for _, pod := range []*process{c, evicted} {
		pod.signal(syscall.SIGTERM)
	}
	// A Job replaces only a pod that has failed.
	c.exits(1)
	evicted.exits(1)
	for _, pod := range []*process{s.runPod("beam-workers", network), s.runPod("beam-coordinator", network), kept} {
		pod.exits(0)
	}
	s.sameModel("$run", long)

	s.sounder(launch + "--delete").exits(0)
	if left := s.kubectl("-n strict get jobs,services,secrets -o name"); left != "" {
		t.Errorf("left over: %s", left)
	}
}
