package sonar

import (
	"context"
	"errors"
	"fmt"

	"example.com/sounder/pkg/call"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/shard"
)

// HandlerName is what workers offer Serve under.
const HandlerName = "sonar"

// remoteBatches is how many batches are out at once, and so the most cores that a job can use. Their maps take 100 MB.
const remoteBatches = 1024

// Serve answers a call that holds a batch of scenes with their maps, both as little-endian float32.
func Serve(_ context.Context, request []byte) ([]byte, error) {
	rows := len(request) / (4 * Inputs)
	if rows > batchScenes || len(request) != rows*4*Inputs {
		return nil, fmt.Errorf("%d bytes are not a batch of scenes", len(request))
	}
	x := dataset.NewMatrix(rows, Inputs)
	copy(shard.Bytes(x.Data), request)
	y, err := simulateBatch(x)
	return shard.Bytes(y.Data), err
}

// askWorkers asks again whenever a worker is lost, which is safe as simulating changes nothing.
func askWorkers(ctx context.Context, workers call.Caller, x dataset.Matrix) (dataset.Matrix, error) {
	for {
		reply, err := workers.Call(ctx, HandlerName, shard.Bytes(x.Data))
		switch {
		case errors.Is(err, call.ErrLost):
			continue
		case err != nil:
			return dataset.Matrix{}, err
		case len(reply) != 4*x.Rows*Cells:
			return dataset.Matrix{}, fmt.Errorf("a worker answered %d scenes with %d bytes", x.Rows, len(reply))
		}
		y := dataset.NewMatrix(x.Rows, Cells)
		copy(shard.Bytes(y.Data), reply)
		return y, nil
	}
}
