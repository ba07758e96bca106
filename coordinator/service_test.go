package coordinator

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"example.com/sounder/internal/trust"
	"example.com/sounder/internal/wire"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/train"
	pb "example.com/sounder/proto/sounder/v1"
	"example.com/sounder/worker"
)

func (c *cluster) dial(creds credentials.TransportCredentials) *grpc.ClientConn {
	connection, err := grpc.NewClient("passthrough:///"+c.address, grpc.WithTransportCredentials(creds), grpc.WithNoProxy())
	check(c.t, err)
	c.t.Cleanup(func() { connection.Close() })
	return connection
}

func (c *cluster) hello() *pb.Hello {
	return &pb.Hello{Protocol: wire.Protocol, Fingerprint: c.fingerprint, Name: "by hand\x1b[2J", Threads: 1}
}

func (c *cluster) greet(hello *pb.Hello) pb.CoordinatorService_JoinClient {
	stream, err := pb.NewCoordinatorServiceClient(c.dial(credentials.NewTLS(c.token.Worker()))).Join(c.t.Context())
	check(c.t, err)
	check(c.t, stream.Send(&pb.JoinRequest{Body: &pb.JoinRequest_Hello{Hello: hello}}))
	return stream
}

func TestWithoutTheTokenNothingIsServed(t *testing.T) {
	c := newCluster(t, 1)
	// These do not check the coordinator, so it is the coordinator's check that stops them.
	other, anonymous := trust.NewToken().Worker(), c.token.Worker()
	other.VerifyConnection, anonymous.Certificates = nil, nil
	for name, creds := range map[string]credentials.TransportCredentials{
		"plain text": insecure.NewCredentials(), "another token": credentials.NewTLS(other), "no certificate": credentials.NewTLS(anonymous),
	} {
		connection := c.dial(creds)
		client := pb.NewCoordinatorServiceClient(connection)
		_, healthErr := healthpb.NewHealthClient(connection).Check(t.Context(), &healthpb.HealthCheckRequest{})
		joined, joinErr := client.Join(t.Context())
		if joinErr == nil {
			_ = joined.Send(&pb.JoinRequest{Body: &pb.JoinRequest_Hello{Hello: c.hello()}})
			_, joinErr = joined.Recv()
		}
		fetched, fetchErr := client.Fetch(t.Context(), &pb.FetchRequest{Fit: 1, Blocks: []uint32{0}})
		if fetchErr == nil {
			_, fetchErr = fetched.Recv()
		}
		for _, err := range []error{healthErr, joinErr, fetchErr} {
			if status.Code(err) != codes.Unavailable {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
	err := worker.Run(t.Context(), worker.Config{Locate: worker.At(c.address, trust.NewToken()), Threads: 1})
	if !errors.Is(err, trust.ErrWrongToken) || !badinput.Is(err) || len(c.Status().Workers) > 0 {
		t.Errorf("a worker with another token: %v; workers: %v", err, c.Status().Workers)
	}
	health, err := healthpb.NewHealthClient(c.dial(credentials.NewTLS(c.token.Worker()))).Check(t.Context(), &healthpb.HealthCheckRequest{})
	if health.GetStatus() != healthpb.HealthCheckResponse_SERVING {
		t.Errorf("with the token, health is %v: %v", health, err)
	}
}

func TestAnUnlikeWorkerIsToldWhy(t *testing.T) {
	c := newCluster(t, 1)
	for reason, change := range map[string]func(*pb.Hello){
		"protocol version": func(h *pb.Hello) { h.Protocol++ },
		"arithmetic":       func(h *pb.Hello) { h.Fingerprint = []byte("other") },
		"threads":          func(h *pb.Hello) { h.Threads = 0 },
	} {
		hello := c.hello()
		change(hello)
		if _, err := c.greet(hello).Recv(); status.Code(err) != codes.FailedPrecondition || !strings.Contains(err.Error(), reason) {
			t.Errorf("%s: got %v", reason, err)
		}
	}
	c = newCluster(t, 1)
	c.update(func(time.Duration) { c.fingerprint = []byte("other") })
	err := worker.Run(t.Context(), worker.Config{Locate: worker.At(c.address, c.token), Threads: 1})
	if !badinput.Is(err) || !strings.Contains(err.Error(), "arithmetic differs") {
		t.Errorf("a refused worker returned %v", err)
	}
}

func TestABadMessageDropsOnlyItsSender(t *testing.T) {
	result := func(task *pb.Task, span *pb.Span, size int) []*pb.JoinRequest {
		return []*pb.JoinRequest{{Payload: make([]byte, size), Body: &pb.JoinRequest_Result{Result: &pb.Result{Fit: task.GetFit(), Serial: task.GetSerial(), Span: span}}}}
	}
	for reason, messages := range map[string]func(*pb.Task) []*pb.JoinRequest{
		"does not suit":        func(task *pb.Task) []*pb.JoinRequest { return result(task, task.GetSpans()[0], 3) },
		"result was not asked": func(task *pb.Task) []*pb.JoinRequest { return result(task, &pb.Span{First: 1 << 30, Count: 3}, 64) },
		"larger than max":      func(task *pb.Task) []*pb.JoinRequest { return result(task, nil, 3*wire.PieceBytes) },
		"only once":            func(*pb.Task) []*pb.JoinRequest { return []*pb.JoinRequest{{Body: &pb.JoinRequest_Hello{}}} },
		"reply was not asked":  func(*pb.Task) []*pb.JoinRequest { return []*pb.JoinRequest{{Body: &pb.JoinRequest_Reply{}}} },
		"over the limit": func(*pb.Task) []*pb.JoinRequest {
			return slices.Repeat([]*pb.JoinRequest{{Payload: make([]byte, wire.PieceBytes)}}, call.MaxBytes/wire.PieceBytes+1)
		},
	} {
		t.Run(reason, func(t *testing.T) {
			c := newCluster(t, 1)
			stream, dropped := c.greet(c.hello()), make(chan error)
			// The sound worker comes only after the drop, so the faulty one is sure to get a task.
			go func() {
				for {
					response, err := stream.Recv()
					if err != nil {
						c.hire(worker.Config{})
						dropped <- err
						return
					}
					if task := response.GetTask(); task != nil {
						for _, message := range messages(task) {
							_ = stream.Send(message)
						}
					}
				}
			}()
			c.fitsLikeThreads(newJob(t, 300, 2, train.Options{Rounds: 20}), nil)
			if err := <-dropped; !strings.Contains(err.Error(), reason) {
				t.Errorf("dropped with %v", err)
			}
			if first := c.Status().Workers[0]; first.State != "gone" || first.Name != "by hand [2J" {
				t.Errorf("its record is %+v", first)
			}
		})
	}
}

func TestFetchRefusesWhatTheFitLacks(t *testing.T) {
	c := newCluster(t, 1)
	c.hire(worker.Config{})
	opened, err := c.Open(t.Context(), &newJob(t, 100, 2, train.Options{}).Fit)
	check(t, err)
	defer opened.Close()
	id, client := uint64(opened.(*session).id), pb.NewCoordinatorServiceClient(c.dial(credentials.NewTLS(c.token.Worker())))
	for request, want := range map[*pb.FetchRequest]codes.Code{
		{Fit: id, Blocks: []uint32{6}}:             codes.OK,
		{Fit: id, Blocks: []uint32{7}}:             codes.InvalidArgument,
		{Fit: id, Blocks: []uint32{0}, Held: true}: codes.InvalidArgument,
		{Fit: id + 1, Blocks: []uint32{0}}:         codes.NotFound,
	} {
		stream, err := client.Fetch(t.Context(), request)
		check(t, err)
		if _, err := stream.Recv(); status.Code(err) != want {
			t.Errorf("%v: got %v", request, err)
		}
	}
}
