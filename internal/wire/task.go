package wire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
	pb "example.com/sounder/proto/sounder/v1"
)

// Task is a task ready to be sent to any worker. It never changes.
type Task struct {
	// fields holds all but the weights and parameters, as JSON, so that a new field needs no new code.
	fields, weights, params []byte
	coarse                  bool
	// before holds the weights of the task before, which differ only in the bytes from first to end.
	before     []byte
	first, end int
}

// PackTask packs a fit's next task. Equal parameters share their memory, which is how Message tells.
func PackTask(task *work.Task, last Task) (Task, error) {
	t := Task{weights: appendFloats(nil, task.Weights, task.Coarse), params: last.params, coarse: task.Coarse, before: last.weights}
	if !bytes.Equal(shard.Bytes(task.Params), last.params) {
		t.params = appendFloats(nil, task.Params, false)
	}
	t.first, t.end = changed(t.before, t.weights)
	rest := *task
	rest.Weights, rest.Params = nil, nil
	var err error
	t.fields, err = json.Marshal(&rest)
	return t, err
}

// changed returns a range of b outside which a is the same. Classic search changes one layer at a time.
func changed(a, b []byte) (first, end int) {
	const step = 256
	if len(a) != len(b) {
		return 0, len(b)
	}
	equal := func(at int) bool { return bytes.Equal(a[at:min(at+step, len(a))], b[at:min(at+step, len(b))]) }
	for first < len(b) && equal(first) {
		first += step
	}
	for end = (len(b) + step - 1) / step * step; end > first && equal(end-step); {
		end -= step
	}
	return min(first, len(b)), min(end, len(b))
}

func same(a, b []byte) bool { return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0]) }

// Message fills in a message, and returns its payload, for a stream whose last task of the fit was last.
func (t Task) Message(message *pb.Task, last Task) (payload [][]byte) {
	first, end, width := 0, len(t.weights), floatBytes(1, t.coarse)
	if same(t.weights, last.weights) {
		end = 0
	} else if same(t.before, last.weights) {
		first, end = t.first, t.end
	}
	message.Fields, message.FirstWeight, message.EndWeight = t.fields, uint32(first/width), uint32(end/width)
	if message.SameParams = same(t.params, last.params); message.SameParams {
		return [][]byte{t.weights[first:end]}
	}
	return [][]byte{t.weights[first:end], t.params}
}

// UnpackTask replaces task, which is the fit's last on this stream, by the next.
func UnpackTask(task *work.Task, spec *work.Spec, message *pb.Task, payload []byte) error {
	weights, params := work.Resize(task.Weights, spec.Shape.Len()), task.Params
	*task = work.Task{}
	if err := decodeJSON(message.GetFields(), task); err != nil {
		return err
	}
	first, end := int(message.GetFirstWeight()), int(message.GetEndWeight())
	if first > end || end > len(weights) || len(payload) < floatBytes(end-first, task.Coarse) {
		return errors.New("a task's weights do not fit the network")
	}
	payload = readFloats(weights[first:end], payload, task.Coarse)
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
