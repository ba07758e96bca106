package sonar

import (
	"bytes"
	"context"
	"sync/atomic"
	"testing"

	"example.com/sounder/pkg/call"
)

// frailWorkers lose every other call.
type frailWorkers struct {
	call.Caller
	calls atomic.Int32
}

func (w *frailWorkers) Call(ctx context.Context, _ string, request []byte) ([]byte, error) {
	if w.calls.Add(1)%2 == 1 {
		return nil, call.ErrLost
	}
	return Serve(ctx, request)
}

func TestLostCallsAreAskedAgain(t *testing.T) {
	var local, remote bytes.Buffer
	job := Job{Scenes: Random(5, batchScenes+3)}
	if err := job.WriteArchive(t.Context(), &local); err != nil {
		t.Fatal(err)
	}
	job.Workers = new(frailWorkers)
	if err := job.WriteArchive(t.Context(), &remote); err != nil || !bytes.Equal(local.Bytes(), remote.Bytes()) {
		t.Errorf("workers gave another archive, or %v", err)
	}
}

func TestServeRefusesWhatIsNotABatchOfScenes(t *testing.T) {
	for _, length := range []int{3, 4 * Inputs, 4 * Inputs * (batchScenes + 1)} {
		if _, err := Serve(t.Context(), make([]byte, length)); err == nil {
			t.Errorf("%d zero bytes were accepted", length)
		}
	}
}
