package coordinator

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"

	"go.uber.org/zap"

	"example.com/sounder/internal/trust"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/rundir"
)

// Hosting describes a coordinator that workers find through a directory.
type Hosting struct {
	Dir string
	rundir.Placement
	// Token is, if empty, the one that Dir already has, or else a new one.
	Token trust.Token
	// WorkerArgs are added to the command line of the workers that Placement asks for.
	WorkerArgs []string
	Log        *zap.Logger
}

// Host is a coordinator with its published address, and the worker processes that it started.
type Host struct {
	*Coordinator
	Address  string
	children *children
}

// Start listens, publishes the contact, and starts the local workers. It returns at once, so that
// they join while the data is being made ready.
func (h Hosting) Start(ctx context.Context) (*Host, error) {
	earlier, err := rundir.ReadContact(h.Dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	token, err := trust.ParseToken(cmp.Or(string(h.Token), earlier.Token, string(trust.NewToken())))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", rundir.TokenPath(h.Dir), err)
	}
	listener, err := listen(cmp.Or(h.Listen, "127.0.0.1:0"), earlier.Address)
	if err != nil {
		return nil, badinput.Errorf("--listen: %w", err)
	}
	config := Config{Listener: listener, Token: token, MinWorkers: max(h.MinWorkers, h.Workers), Log: h.Log}
	// A status that cannot be read costs only the earlier workers' figures.
	if status, _ := rundir.ReadStatus(h.Dir); status.Cluster != nil {
		status.Cluster.Depart()
		config.Earlier = status.Cluster.Workers
	}
	own, _ := os.Hostname()
	host := &Host{Address: reachable(listener, own)}
	if host.Coordinator, err = Start(config); err != nil {
		return nil, err
	}
	if err = (rundir.Contact{Address: host.Address, Token: string(token)}).Publish(h.Dir); err == nil {
		host.children, err = h.startChildren(ctx, host.Coordinator, reachable(listener, "localhost"))
	}
	if err != nil {
		host.Close()
		return nil, err
	}
	h.Log.Info("listening", zap.String("address", host.Address), zap.String("join", "sounder worker --join "+h.Dir))
	return host, nil
}

// listen takes port 0 to mean the earlier port if it is free, where the workers are still dialling.
func listen(address, earlier string) (net.Listener, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	if _, earlierPort, err := net.SplitHostPort(earlier); err == nil && port == "0" {
		if listener, err := net.Listen("tcp", net.JoinHostPort(host, earlierPort)); err == nil {
			return listener, nil
		}
	}
	return net.Listen("tcp", address)
}

// reachable returns a listener's address, with name for its host if it listens on every interface.
func reachable(listener net.Listener, name string) string {
	bound := listener.Addr().(*net.TCPAddr)
	if bound.IP.IsUnspecified() {
		return net.JoinHostPort(name, strconv.Itoa(bound.Port))
	}
	return bound.String()
}

// Status is the coordinator's, with its address.
func (h *Host) Status() *rundir.Cluster {
	status := h.Coordinator.Status()
	status.Address = h.Address
	return status
}

// Close stops the coordinator and the workers that it started.
func (h *Host) Close() {
	h.Coordinator.Close()
	if h.children != nil {
		h.children.stop()
	}
}
