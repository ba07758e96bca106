package objective

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"example.com/sounder/pkg/mlp"
)

// Version is that of the protocol.
const Version = 1

// Request is one line to the program: a candidate, and the patterns to try it on.
// All numbers are in the network's own units.
type Request struct {
	Version    int            `json:"version"`
	Activation mlp.Activation `json:"activation"`
	Heads      mlp.Heads      `json:"heads"`
	Layers     []Layer        `json:"layers"`
	Inputs     []Row          `json:"inputs,omitempty"`
	Targets    []Row          `json:"targets,omitempty"`
}

// Layer has a row of weights for each of its inputs.
type Layer struct {
	Weights []Row `json:"weights"`
	Biases  Row   `json:"biases"`
}

// Reply is the program's line in return. It holds a row of outputs for each pattern, or an energy, or why it has neither.
type Reply struct {
	Outputs []Row    `json:"outputs,omitempty"`
	Energy  *float64 `json:"energy,omitempty"`
	Error   string   `json:"error,omitempty"`
}

// Row is a list of numbers, in which null stands for NaN.
type Row []float32

// MarshalJSON implements json.Marshaler.
func (r Row) MarshalJSON() ([]byte, error) {
	text := append(make([]byte, 0, 12*len(r)+2), '[')
	for i, v := range r {
		if i > 0 {
			text = append(text, ',')
		}
		if finite(float64(v)) {
			text = strconv.AppendFloat(text, float64(v), 'g', -1, 32)
		} else {
			text = append(text, "null"...)
		}
	}
	return append(text, ']'), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Row) UnmarshalJSON(text []byte) error {
	cells, isList := bytes.CutPrefix(text, []byte("["))
	if !isList {
		return errors.New("each pattern needs a list of outputs, even if there is only one")
	}
	*r = nil
	for cell := range bytes.FieldsFuncSeq(cells, func(c rune) bool { return c == ',' || c == ']' || c <= ' ' }) {
		v, err := strconv.ParseFloat(string(cell), 32)
		if string(cell) == "null" {
			v = math.NaN()
		} else if err != nil {
			return fmt.Errorf("%.40s is not a number", cell)
		}
		*r = append(*r, float32(v))
	}
	return nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// encode returns the line for a candidate. patterns holds the request's last fields, which many candidates share.
func encode(net *mlp.Net, patterns []byte) []byte {
	request := Request{Version: Version, Activation: net.Activation, Heads: net.Heads}
	for l := range net.Layers() {
		layer, rows := net.Layer(net.Weights, l), []Row{}
		for i := range layer.Rows {
			rows = append(rows, layer.Row(i))
		}
		request.Layers = append(request.Layers, Layer{rows[:len(rows)-1], rows[len(rows)-1]})
	}
	line, _ := json.Marshal(request) // Every field has an encoding.
	return append(line[:len(line)-1], patterns...)
}

func encodePatterns(inputs, targets []Row) []byte {
	x, _ := json.Marshal(inputs)
	t, _ := json.Marshal(targets)
	return fmt.Appendf(nil, `,"inputs":%s,"targets":%s}`+"\n", x, t)
}

func isObject(line []byte) bool { return bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) }

// decode reads the reply to a request with this many patterns and outputs.
func decode(line []byte, patterns, outputs int) (*Reply, error) {
	var reply Reply
	// Python writes NaN, which JSON does not have.
	if err := json.Unmarshal(bytes.ReplaceAll(line, []byte("NaN"), []byte("null")), &reply); err != nil {
		return nil, fmt.Errorf("its answer %.80q cannot be read: %w", line, err)
	}
	switch {
	case reply.Error != "":
		return nil, fmt.Errorf("it answered with the error %.500q", reply.Error)
	case reply.Outputs == nil && reply.Energy == nil:
		return nil, fmt.Errorf(`its answer %.80q has no "outputs", and no number as its "energy"`, line)
	case reply.Outputs != nil && len(reply.Outputs) != patterns:
		return nil, fmt.Errorf("it gave %d rows of outputs for %d patterns", len(reply.Outputs), patterns)
	}
	for _, row := range reply.Outputs {
		if len(row) != outputs {
			return nil, fmt.Errorf("it gave %d outputs in a row, and the network has %d", len(row), outputs)
		}
	}
	return &reply, nil
}
