// Package wire is what a coordinator and its workers agree on beyond the protocol's messages: how
// fits, tasks and sums become payloads, and how payloads are cut into pieces.
package wire

import (
	"fmt"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/keepalive"
)

const (
	// Protocol changes whenever one build could misread another.
	Protocol = 1
	// Pulse is how often a worker sends a heartbeat.
	Pulse = 200 * time.Millisecond
	// FetchBlocks bounds the blocks in one request.
	FetchBlocks = 1 << 14
	// PieceBytes bounds the payload of one message.
	PieceBytes = 1 << 20

	messageBytes = 2 * PieceBytes
	// A round is a short burst, which is over before a self-tuning window has grown to take it.
	windowBytes = 32 << 20
	bufferBytes = 256 << 10
)

// ServerOptions tunes the coordinator's end. It hangs up on a worker that is dead for 15 s.
func ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.ForceServerCodecV2(codec{}), grpc.MaxRecvMsgSize(messageBytes), grpc.ConnectionTimeout(20 * time.Second),
		grpc.StaticStreamWindowSize(windowBytes), grpc.StaticConnWindowSize(windowBytes), grpc.WriteBufferSize(bufferBytes),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: 5 * time.Second, Timeout: 10 * time.Second}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: 5 * time.Second, PermitWithoutStream: true}),
	}
}

// DialOptions tunes the worker's end.
func DialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithNoProxy(), grpc.WithDisableRetry(), grpc.WithDefaultCallOptions(grpc.ForceCodecV2(codec{})),
		grpc.WithStaticStreamWindowSize(windowBytes), grpc.WithStaticConnWindowSize(windowBytes), grpc.WithWriteBufferSize(bufferBytes),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 10 * time.Second}),
	}
}

// Cut passes on a payload, given in parts, a piece at a time. The last piece goes with the message's body.
func Cut(parts [][]byte, send func(piece []byte, last bool) error) error {
	var held []byte
	for _, part := range parts {
		for len(part) > 0 {
			if held != nil {
				if err := send(held, false); err != nil {
					return err
				}
			}
			size := min(len(part), PieceBytes)
			held, part = part[:size], part[size:]
		}
	}
	return send(held, true)
}

// Pieces puts a payload together again.
type Pieces struct{ payload []byte }

// Add takes over the next piece, unless the payload would pass limit.
func (p *Pieces) Add(piece []byte, limit int) error {
	switch {
	case len(p.payload)+len(piece) > limit:
		return fmt.Errorf("a payload is over the limit of %d bytes", limit)
	case p.payload == nil:
		p.payload = piece
	default:
		p.payload = append(p.payload, piece...)
	}
	return nil
}

// Take returns the payload, and starts the next.
func (p *Pieces) Take() []byte {
	payload := p.payload
	p.payload = nil
	return payload
}
