package wire

import (
	"bytes"
	"fmt"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	pb "example.com/sounder/proto/sounder/v1"
)

// payloadTag begins field 1 as bytes.
const payloadTag = 1<<3 | byte(protowire.BytesType)

// codec writes ordinary protocol buffers, but sends a payload from where it lies and copies a received
// one only once. So a payload must never change once it has been sent.
type codec struct{}

func (codec) Name() string { return "proto" }

func payloadOf(message proto.Message) *[]byte {
	switch m := message.(type) {
	case *pb.JoinRequest:
		return &m.Payload
	case *pb.JoinResponse:
		return &m.Payload
	case *pb.FetchResponse:
		return &m.Payload
	}
	return nil
}

func (codec) Marshal(v any) (mem.BufferSlice, error) {
	message, ok := v.(proto.Message)
	if !ok {
		return nil, fmt.Errorf("cannot send a %T", v)
	}
	var parts mem.BufferSlice
	if field := payloadOf(message); field != nil && len(*field) > 0 {
		payload := *field
		parts = mem.BufferSlice{mem.SliceBuffer(protowire.AppendVarint([]byte{payloadTag}, uint64(len(payload)))), mem.SliceBuffer(payload)}
		*field = nil
		defer func() { *field = payload }()
	}
	rest, err := proto.Marshal(message)
	return append(parts, mem.SliceBuffer(rest)), err
}

func (codec) Unmarshal(parts mem.BufferSlice, v any) error {
	message, ok := v.(proto.Message)
	if !ok {
		return fmt.Errorf("cannot receive a %T", v)
	}
	frames := make([][]byte, len(parts))
	for i, part := range parts {
		frames[i] = part.ReadOnlyData()
	}
	data, field := bytes.Join(frames, nil), payloadOf(message)
	proto.Reset(message)
	if field != nil && len(data) > 0 && data[0] == payloadTag {
		payload, length := protowire.ConsumeBytes(data[1:])
		if length < 0 {
			return protowire.ParseError(length)
		}
		*field, data = payload, data[1+length:]
	}
	return proto.UnmarshalOptions{Merge: true}.Unmarshal(data, message)
}
