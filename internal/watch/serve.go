package watch

import (
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/rundir"
)

// listen binds to loopback unless the address names a host, since nothing here asks for the token.
func listen(flag, address string, log *zap.Logger) (net.Listener, error) {
	if _, err := strconv.Atoi(address); err == nil {
		address = ":" + address
	}
	if address[0] == ':' {
		address = "127.0.0.1" + address
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, badinput.Errorf("--%s: %w", flag, err)
	}
	log.Info("serving "+flag, zap.Stringer("address", listener.Addr()))
	return listener, nil
}

// ServeHealth answers gRPC health checks without TLS, which Kubernetes' probes do not speak.
// It serves nothing if the address is empty.
func ServeHealth(address string, log *zap.Logger) (stop func(), err error) {
	if address == "" {
		return func() {}, nil
	}
	listener, err := listen("health", address, log)
	if err != nil {
		return nil, err
	}
	server := grpc.NewServer(grpc.MaxRecvMsgSize(1<<10), grpc.ConnectionTimeout(10*time.Second))
	healthpb.RegisterHealthServer(server, health.NewServer())
	go server.Serve(listener) //nolint:errcheck // The probes will show it.
	return server.Stop, nil
}

// ServeMetrics serves /metrics for Prometheus, or nothing if the address is empty.
func ServeMetrics(address string, status func() rundir.Status, log *zap.Logger) (stop func(), err error) {
	if address == "" {
		return func() {}, nil
	}
	listener, err := listen("metrics", address, log)
	if err != nil {
		return nil, err
	}
	registry, mux := prometheus.NewRegistry(), http.NewServeMux()
	registry.MustRegister(metrics(status), collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4}))
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 10 * time.Second}
	go server.Serve(listener) //nolint:errcheck // The scrapes will show it.
	return func() { server.Close() }, nil
}
