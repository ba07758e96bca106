// Package clustertest has only tests, which run the real program as processes: under faults, and
// through Slurm, sshd and a Kubernetes API server that the tests start on loopback.
package clustertest
