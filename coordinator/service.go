package coordinator

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode"

	"go.uber.org/zap"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"example.com/sounder/coordinator/sched"
	"example.com/sounder/internal/wire"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
	pb "example.com/sounder/proto/sounder/v1"
)

const maxThreads = 4096

// service is the coordinator as gRPC sees it. TLS has let in only those who have the token.
type service struct {
	pb.UnimplementedCoordinatorServiceServer
	c *Coordinator
}

func (s service) Join(stream pb.CoordinatorService_JoinServer) error {
	first, err := stream.Recv()
	if err != nil {
		return err
	}
	c, hello := s.c, first.GetHello()
	name := printable(hello.GetName(), 100)
	if err := c.admit(hello); err != nil {
		c.config.Log.Warn("worker refused", zap.String("worker", name), zap.Error(err))
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	l := c.join(name, hello)
	// Send may be stuck on a frozen worker, and only this function's return can free it.
	c.running.Go(func() { l.sendAll(stream) })
	err = l.receiveAll(stream)
	c.leave(l, err)
	if _, fromGRPC := status.FromError(err); fromGRPC {
		return err
	}
	return status.Error(codes.InvalidArgument, err.Error())
}

func (c *Coordinator) admit(hello *pb.Hello) error {
	switch {
	case hello == nil:
		return errors.New("a worker must begin with Hello")
	case hello.GetProtocol() != wire.Protocol:
		return fmt.Errorf("the worker speaks protocol version %d and the coordinator %d: run the same build of Sounder on both", hello.GetProtocol(), wire.Protocol)
	case !bytes.Equal(hello.GetFingerprint(), c.fingerprint):
		return errors.New("the worker's arithmetic differs from the coordinator's, and would change the model: run the same build of Sounder on both")
	case hello.GetThreads() < 1 || hello.GetThreads() > maxThreads:
		return fmt.Errorf("a worker must have from 1 to %d threads", maxThreads)
	}
	return nil
}

// printable makes a worker's text safe for a terminal.
func printable(text string, limit int) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text[:min(len(text), limit)])
}

func (s service) Fetch(request *pb.FetchRequest, stream pb.CoordinatorService_FetchServer) error {
	var fit *work.Fit
	s.c.update(func(time.Duration) {
		if session := s.c.sessions[sched.FitID(request.GetFit())]; session != nil {
			fit = session.fit
		}
	})
	if fit == nil {
		return status.Error(codes.NotFound, "the fit is over")
	}
	set, scratch := fit.Set(&work.Task{Held: request.GetHeld()}), work.Floats(fit.Layout().Len())
	for wanted := request.GetBlocks(); len(wanted) > 0; {
		count := min(max(wire.PieceBytes/(4*len(scratch)), 1), len(wanted))
		payload := make([]byte, 0, 4*count*len(scratch))
		for _, index := range wanted[:count] {
			if set == nil || int(index) >= set.Len() {
				return status.Errorf(codes.InvalidArgument, "the fit has no block %d", index)
			}
			block, err := set.Block(int(index), scratch)
			if err != nil {
				return status.Error(codes.DataLoss, err.Error())
			}
			payload = append(payload, shard.Bytes(block)...)
		}
		err := wire.Cut([][]byte{payload}, func(piece []byte, last bool) error {
			response := &pb.FetchResponse{Payload: piece}
			if last {
				response.Body = &pb.FetchResponse_Blocks{Blocks: uint32(count)}
			}
			return stream.Send(response)
		})
		if err != nil {
			return err
		}
		s.c.update(func(time.Duration) { s.c.totals.DataBytes += int64(len(payload)) })
		wanted = wanted[count:]
	}
	return nil
}
