package wire

import (
	"context"
	"encoding/json"
	"errors"

	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
	pb "example.com/sounder/proto/sounder/v1"
)

const idBytes = len(shard.ID{})

// PackFit returns the message that opens a fit, and its payload. It reads every block, to name it.
func PackFit(ctx context.Context, fit *work.Fit) (*pb.OpenFit, []byte, error) {
	payload, err := json.Marshal(&fit.Spec)
	if err != nil {
		return nil, nil, err
	}
	var counts [2]uint32
	scratch := work.Floats(fit.Layout().Len())
	for which, set := range []shard.Set{fit.Train, fit.Held} {
		for i := 0; set != nil && i < set.Len(); i++ {
			block, err := set.Block(i, scratch)
			if err = errors.Join(err, ctx.Err()); err != nil {
				return nil, nil, err
			}
			id := block.ID()
			payload = append(payload, id[:]...)
			counts[which]++
		}
	}
	return &pb.OpenFit{TrainBlocks: counts[0], HeldBlocks: counts[1]}, payload, nil
}

// UnpackFit undoes PackFit, as far as the blocks' names.
func UnpackFit(message *pb.OpenFit, payload []byte) (spec work.Spec, train, held []shard.ID, err error) {
	split := int(message.GetTrainBlocks())
	count := split + int(message.GetHeldBlocks())
	start := len(payload) - count*idBytes
	if start < 0 {
		return spec, nil, nil, errors.New("a fit's list of blocks is cut short")
	}
	if err := decodeJSON(payload[:start], &spec); err != nil {
		return spec, nil, nil, err
	}
	ids := make([]shard.ID, count)
	for i := range ids {
		ids[i] = shard.ID(payload[start+i*idBytes:])
	}
	return spec, ids[:split], ids[split:], spec.Validate()
}
