package wire

import (
	"bytes"
	"math"
	"reflect"
	"slices"
	"testing"

	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
	"pgregory.net/rapid"

	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/shard"
	"example.com/sounder/pkg/work"
	pb "example.com/sounder/proto/sounder/v1"
)

func sample(t testing.TB) (*work.Fit, []work.Task) {
	fit, err := sampleFit(mlp.SiLU, 1)
	if err != nil {
		t.Fatal(err)
	}
	return fit, sampleTasks(fit)
}

// Specs and tasks travel as JSON, which would silently drop a field that it cannot see.
func TestEveryFieldCrossesTheWire(t *testing.T) {
	var visit func(path string, of reflect.Type)
	visit = func(path string, of reflect.Type) {
		switch of.Kind() {
		case reflect.Pointer, reflect.Slice, reflect.Array, reflect.Map:
			visit(path, of.Elem())
		case reflect.Interface, reflect.Func, reflect.Chan:
			t.Errorf("%s cannot be sent", path)
		case reflect.Struct:
			for field := range of.Fields() {
				if !field.IsExported() || field.Tag.Get("json") == "-" {
					t.Errorf("%s.%s would not reach a worker", path, field.Name)
				}
				visit(path+"."+field.Name, field.Type)
			}
		}
	}
	visit("Spec", reflect.TypeFor[work.Spec]())
	visit("Task", reflect.TypeFor[work.Task]())
	for field := range reflect.TypeFor[work.Fit]().Fields() {
		if !slices.Contains([]string{"Spec", "Train", "Held"}, field.Name) {
			t.Errorf("Fit.%s would not reach a worker: put it in Spec, or teach PackFit", field.Name)
		}
	}
}

func TestFingerprintCoversEveryKind(t *testing.T) {
	missing := work.Kinds()
	for i, activation := range mlp.Activations {
		fit, err := sampleFit(activation, i)
		if err != nil {
			t.Fatal(err)
		}
		for _, task := range sampleTasks(fit) {
			missing = slices.DeleteFunc(missing, func(kind work.Kind) bool { return kind == task.Kind })
		}
	}
	if len(missing) > 0 {
		t.Errorf("add tasks of kinds %v to sampleTasks", missing)
	}
}

func TestFloatsKeepTheirBits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		coarse := rapid.Bool().Draw(t, "coarse")
		sums := make(work.Sums, work.HeadLen+rapid.IntRange(0, 40).Draw(t, "body"))
		for i := range sums {
			bits := rapid.Uint32().Draw(t, "bits")
			if coarse && i >= work.HeadLen {
				bits <<= 16
			}
			sums[i] = math.Float32frombits(bits)
		}
		payload, got := PackSums(sums, coarse), make(work.Sums, len(sums))
		UnpackSums(got, payload, coarse)
		if len(payload) != SumsBytes(len(sums), coarse) || !bytes.Equal(shard.Bytes(got), shard.Bytes(sums)) {
			t.Fatalf("%x came back as %x", shard.Bytes(sums), shard.Bytes(got))
		}
	})
}

func TestWhatRepeatsIsNotSentAgain(t *testing.T) {
	fit, tasks := sample(t)
	task := tasks[slices.IndexFunc(tasks, func(task work.Task) bool { return task.Kind == work.Probe })]
	task.Coarse = false
	var last Task
	var got work.Task
	weights, params := 4*len(task.Weights), 4*len(task.Params)
	for _, step := range []struct {
		change func()
		bytes  int
	}{
		{func() {}, weights + params},
		{func() { task.Round++ }, 0},
		{func() { task.Weights[70]++ }, 256},
		{func() { task.Weights[0]++; task.Weights[len(task.Weights)-1]++ }, weights},
		{func() { task.Coarse = true; clear(task.Weights) }, weights / 2},
		{func() { task.Weights[130] = 1 }, min(256, weights/2-256)},
		{func() { task.Params[0]++ }, params},
		{func() { task.Params = []float32{} }, 0},
	} {
		step.change()
		packed, err := PackTask(&task, last)
		message := new(pb.Task)
		payload := bytes.Join(packed.Message(message, last), nil)
		if last = packed; err == nil {
			err = UnpackTask(&got, &fit.Spec, message, payload)
		}
		if err != nil || len(payload) != step.bytes || !reflect.DeepEqual(got, task) {
			t.Fatalf("%d bytes, want %d; error %v; got %+v", len(payload), step.bytes, err, got)
		}
	}
}

func TestAnUnknownFieldIsRefused(t *testing.T) {
	fit, _ := sample(t)
	message := &pb.Task{Fields: []byte(`{"Kind":1,"Novelty":1}`)}
	if err := UnpackTask(new(work.Task), &fit.Spec, message, nil); err == nil {
		t.Error("a task with a field that this build lacks was accepted")
	}
}

func TestPiecesAreBoundedAndWhole(t *testing.T) {
	parts := [][]byte{bytes.Repeat([]byte("abc"), PieceBytes), nil, []byte("end")}
	var pieces Pieces
	lasts := 0
	err := Cut(parts, func(piece []byte, last bool) error {
		if len(piece) > PieceBytes || lasts > 0 {
			t.Errorf("a piece of %d bytes, after %d last ones", len(piece), lasts)
		}
		if last {
			lasts++
		}
		return pieces.Add(slices.Clone(piece), 3*PieceBytes+3)
	})
	if err != nil || lasts != 1 || pieces.Add([]byte{0}, 3*PieceBytes+3) == nil || !bytes.Equal(pieces.Take(), bytes.Join(parts, nil)) {
		t.Errorf("error %v, %d last pieces", err, lasts)
	}
}

func FuzzUnpack(f *testing.F) {
	fit, tasks := sample(f)
	opening, description, err := PackFit(f.Context(), fit)
	if err != nil {
		f.Fatal(err)
	}
	for _, task := range tasks {
		packed, _ := PackTask(&task, Task{})
		f.Add(packed.fields, slices.Concat(packed.weights, packed.params), description, opening.GetTrainBlocks())
	}
	threads := work.NewThreads(1)
	f.Cleanup(threads.Close)
	f.Fuzz(func(_ *testing.T, fields, payload, description []byte, blocks uint32) {
		_, _, _, _ = UnpackFit(&pb.OpenFit{TrainBlocks: blocks}, description)
		var task work.Task
		if UnpackTask(&task, &fit.Spec, &pb.Task{Fields: fields, EndWeight: uint32(fit.Shape.Len())}, payload) == nil {
			_, _ = threads.Summer(fit).Sum(&task, 0, 1)
		}
	})
}

func FuzzCodecAgreesWithProtobuf(f *testing.F) {
	for _, message := range []*pb.JoinRequest{{}, {Payload: []byte("piece")}, {Payload: []byte("sums"), Body: &pb.JoinRequest_Result{Result: &pb.Result{Fit: 3}}}} {
		data, _ := proto.Marshal(message)
		f.Add(data)
		f.Add(append(data, data...))
		f.Add(data[:len(data)/2])
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var got, want, again pb.JoinRequest
		err := codec{}.Unmarshal(mem.BufferSlice{mem.SliceBuffer(data[:len(data)/2]), mem.SliceBuffer(data[len(data)/2:])}, &got)
		if wantErr := proto.Unmarshal(data, &want); (err == nil) != (wantErr == nil) {
			t.Fatalf("the error is %v, and protobuf's %v", err, wantErr)
		} else if err != nil {
			return
		}
		parts, err := codec{}.Marshal(&got)
		if err != nil || proto.Unmarshal(parts.Materialize(), &again) != nil || !proto.Equal(&got, &want) || !proto.Equal(&again, &want) {
			t.Fatalf("%v was read as %v and written as %v: %v", &want, &got, &again, err)
		}
	})
}
