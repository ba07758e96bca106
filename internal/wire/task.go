package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"example.com/sounder/pkg/work"
	pb "example.com/sounder/proto/sounder/v1"
)

// Task is a task ready to be sent to any worker. It never changes.
type Task struct {
	// Fields holds all but the weights and parameters, as JSON, so that a new field needs no new code.
	Fields, Weights, Params []byte
}

// PackTask packs a task. Whatever equals the last task's shares its memory, which is how Message tells.
func PackTask(task *work.Task, last Task) (Task, error) {
	rest := *task
	rest.Weights, rest.Params = nil, nil
	fields, err := json.Marshal(&rest)
	return Task{fields, pack(task.Weights, task.Coarse, last.Weights), pack(task.Params, false, last.Params)}, err
}

func pack(floats []float32, coarse bool, last []byte) []byte {
	if packed := appendFloats(nil, floats, coarse); !bytes.Equal(packed, last) {
		return packed
	}
	return last
}

func same(a, b []byte) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// Message fills in a message, and returns its payload, for a stream whose last task of the fit was last.
func (t Task) Message(message *pb.Task, last Task) (payload [][]byte) {
	message.Fields, message.SameWeights, message.SameParams = t.Fields, same(t.Weights, last.Weights), same(t.Params, last.Params)
	if !message.SameWeights {
		payload = append(payload, t.Weights)
	}
	if !message.SameParams {
		payload = append(payload, t.Params)
	}
	return payload
}

// UnpackTask replaces task, which is the fit's last on this stream, by the next.
func UnpackTask(task *work.Task, spec *work.Spec, message *pb.Task, payload []byte) error {
	weights, params := task.Weights, task.Params
	*task = work.Task{}
	if err := decodeJSON(message.GetFields(), task); err != nil {
		return err
	}
	if !message.GetSameWeights() {
		if len(payload) < floatBytes(spec.Shape.Len(), task.Coarse) {
			return errors.New("a task's weights are cut short")
		}
		weights = work.Resize(weights, spec.Shape.Len())
		payload = readFloats(weights, payload, task.Coarse)
	}
	if !message.GetSameParams() {
		params = work.Resize(params, len(payload)/4)
		payload = readFloats(params, payload, false)
	}
	if len(payload) > 0 {
		return fmt.Errorf("a task has %d bytes too many", len(payload))
	}
	task.Weights, task.Params = weights, params
	return nil
}

// decodeJSON refuses a field that this build lacks, since to ignore it would give wrong sums.
func decodeJSON[T work.Task | work.Spec](text []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return fmt.Errorf("this build of Sounder cannot read the coordinator's work: %w", err)
	}
	return nil
}
