package dataset

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/npy"
)

func writeText(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "data")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

type array struct {
	name   string
	shape  []int
	values []float32
}

func archiveText(arrays ...array) string {
	var file strings.Builder
	w := npy.NewArchiveWriter(&file)
	for _, a := range arrays {
		member, _ := w.Add(a.name, a.shape...)
		_ = member.Write(a.values)
	}
	w.Close()
	return file.String()
}

func load(t *testing.T, text string, options Options) (*File, *Set, error) {
	t.Helper()
	f, err := Open(writeText(t, text), options)
	if err != nil {
		return nil, nil, err
	}
	t.Cleanup(func() { f.Close() })
	set, err := Load(f)
	return f, set, err
}

// show gives the names, then the numbers, of the inputs and the targets, or the error.
func show(t *testing.T, text string, options Options) string {
	t.Helper()
	_, set, err := load(t, text, options)
	if err != nil {
		if !badinput.Is(err) {
			t.Errorf("not marked as bad input: %v", err)
		}
		return err.Error()
	}
	return fmt.Sprint(Names(set.Columns.Inputs), Names(set.Columns.Targets), set.X.Data, set.Y.Data)
}

type reading struct {
	text    string
	options Options
	want    string
}

func check(t *testing.T, readings []reading) {
	t.Helper()
	for _, r := range readings {
		if got := show(t, r.text, r.options); !strings.Contains(got, r.want) {
			t.Errorf("%.60q with %+v:\n got %s\nwant %s", r.text, r.options, got, r.want)
		}
	}
}

func rowsOf(header string, rows int, row func(i int) string) string {
	lines := []string{header}
	for i := range rows {
		lines = append(lines, row(i))
	}
	return strings.Join(lines, "\n")
}

func TestRolesAndEncoding(t *testing.T) {
	const abc, mixed = "a,b,c\n1,2,3\n4,5,6", "k,s,y\nred,m,no\nblue,f,yes\ngreen,,no\n,m,"
	ids := rowsOf("id,a,y", 300, func(i int) string { return fmt.Sprintf("s%d,1,2", i) })
	check(t, []reading{
		{abc, Options{}, "[a b] [c] [1 2 4 5] [3 6]"},
		{abc, Options{Target: "2,1"}, "[c] [b a] [3 6] [2 1 5 4]"},
		{abc, Options{Ignore: "c"}, "[a] [b] [1 4] [2 5]"},
		{abc, Options{Inputs: "*", Target: "b"}, "[a c] [b]"},
		{abc, Options{InputsOnly: true}, "[a b c] [] [1 2 3 4 5 6] []"},
		{abc, Options{Missing: []string{"2", "6"}}, "[1 NaN 4 5] [3 NaN]"},
		{mixed, Options{}, "[k s] [y] [0 0 1 1 1 0 0 0 0 1 0 NaN NaN NaN NaN 1] [0 1 0 NaN]"},
		{"a,y\n7,10\n8,9.0\n7,2", Options{Classify: true, Categorical: "a"}, "[0 1 0] [0 0 1 0 1 0 1 0 0]"},
		{",a,y\n0,5,6\n1,7,8", Options{}, "[a] [y] [5 7]"},
		{"day,a,e,y\n1/3/24,1,,2\n2/3/24,3,,4", Options{}, "[a] [y] [1 3]"},
		{"day,y\n1/3/24,2\n2/3/24,4", Options{Inputs: "day"}, "[day] [y] [0 1]"},
		{ids, Options{}, "[a] [y]"},
		{ids, Options{Inputs: "id"}, "[id] [y]"},
		{"a,b,y\n1,4,2\n,,3", Options{}, "[1 4 NaN NaN] [2 NaN]"},
		{"1,2,3,4\n5,6\n7,8,9", Options{Target: "2-"}, "[1 5 7] [2 3 4 6 NaN NaN 8 9 NaN]"},
	})
}

func TestBadTables(t *testing.T) {
	const abc = "a,b,c\n1,2,3\n4,5,6"
	check(t, []reading{
		{abc, Options{Target: "z"}, `--target: no column matches "z"`},
		{abc, Options{Inputs: "b,c"}, "name the target in --target"},
		{abc, Options{Target: "*"}, "no column left as an input"},
		{abc, Options{Target: "c", Ignore: "c"}, "leaves no target"},
		{abc, Options{Group: "a,b"}, "--group takes one column"},
		{abc + "\n7,8", Options{}, "row 4: it has 2 cells but the table has 3 columns"},
		{abc + "\n7", Options{Target: "a,c"}, "row 4: it has 1 cell"},
		{abc + "\n7,1e39,9", Options{}, `row 4, column "b": 1e+39 is too large`},
		{"a,b\n", Options{}, "no rows of data"},
		{"a,b\n1,\n2,NA", Options{}, "no active target"},
		{"a,b\n1,\n,2", Options{}, "no row with both"},
		{"a,b\n1,u\n2,u", Options{}, "at least two classes"},
		{"a,b\n1,2024-01-01\n2,2024-01-02", Options{}, "holds dates"},
		{rowsOf("a,y", 1100, func(i int) string { return fmt.Sprintf("1,%d", i) }), Options{Classify: true}, "too many for categories"},
	})
}

func TestArchives(t *testing.T) {
	x := array{"x", []int{2, 2}, []float32{1, 2, 3, 4}}
	y := func(values ...float32) array { return array{"y", []int{len(values)}, values} }
	good, inf := archiveText(x, y(5, nan)), float32(math.Inf(1))
	readings := []reading{
		{good, Options{}, "[x1 x2] [y1] [1 2 3 4] [5 NaN]"},
		{good, Options{Ignore: "x1", Missing: []string{"4"}}, "[x2] [y1] [2 NaN] [5 NaN]"},
		{archiveText(x, y(7, 3)), Options{Classify: true}, "[1 2 3 4] [1 0]"},
		{archiveText(x), Options{InputsOnly: true}, "[x1 x2] [] [1 2 3 4] []"},
		{archiveText(x), Options{}, `has no array y, only "x"`},
		{good[:len(good)-30], Options{}, "truncated"},
		{archiveText(x, y(1, 2, 3)), Options{}, "x has 2 rows but y has 3"},
		{archiveText(x, y(nan, nan)), Options{}, "no active target"},
		{archiveText(x, y(1, -inf)), Options{}, "row 2, column y1: the value is infinite"},
		{archiveText(array{"x", []int{1, 2}, []float32{0, inf}}, y(1)), Options{}, "row 1, column x2: the value is infinite"},
	}
	check(t, readings)
	holdAtMost(t, 0)
	check(t, readings)

	_, set, err := load(t, archiveText(x, array{"y", []int{2, 3, 2}, make([]float32, 12)}), Options{})
	if err != nil || !slices.Equal(set.Columns.Grid, []int{3, 2}) || set.Y.Cols != 6 {
		t.Errorf("a grid: %+v, %v", set, err)
	}
}

func holdAtMost(t *testing.T, bytes int) {
	before := maxHeldBytes
	maxHeldBytes = bytes
	t.Cleanup(func() { maxHeldBytes = before })
}

func TestLargeTableSpillsAndKeepsItsOrder(t *testing.T) {
	const rows = 90_000
	holdAtMost(t, 200_000)
	text := rowsOf("a,k,g,y", rows, func(i int) string { return fmt.Sprintf("%d,%c,%d,%d", i, 'c'-i%3, i/7, -i) })
	f, set, err := load(t, text, Options{Group: "g"})
	if err != nil || f.store.file == nil || len(f.store.held) == 0 {
		t.Fatalf("the rows should lie in both memory and a file: %v", err)
	}
	for i := range rows {
		want := []float32{float32(i), 0, 0, 0}
		want[3-i%3] = 1
		if !slices.Equal(set.X.Row(i), want) || set.Y.Data[i] != float32(-i) || f.Groups()[i] != int32(i/7) {
			t.Fatalf("row %d: %v %v, group %d", i, set.X.Row(i), set.Y.Row(i), f.Groups()[i])
		}
	}
	check(t, []reading{{text + "\nlate,a,1,1", Options{}, `row 90002, column "a": "late" is not a number`}})
}

// trainedOn returns a file's Schema as a saved model would give it back.
func trainedOn(t *testing.T, text string, options Options) *Schema {
	t.Helper()
	f, _, err := load(t, text, options)
	if err != nil {
		t.Fatal(err)
	}
	saved, _ := json.Marshal(f.Schema())
	schema := new(Schema)
	if err := json.Unmarshal(saved, schema); err != nil {
		t.Fatal(err)
	}
	return schema
}

func TestLaterFilesAreReadAsTheModelsWas(t *testing.T) {
	named := trainedOn(t, "y,note,k,Air Temp\nno,1,u,5\nyes,2,v,-9", Options{Target: "y", Ignore: "note", Missing: []string{"-9"}})
	nameless := trainedOn(t, "1,2,3\n4,5,6", Options{})
	xy := archiveText(array{"x", []int{1, 2}, []float32{7, 8}}, array{"y", []int{1}, []float32{9}})
	twins := trainedOn(t, "t,T,y,z\n1,2,3,4", Options{Target: "y,z"})
	scored, inputs := Options{Schema: named}, Options{Schema: named, InputsOnly: true}
	check(t, []reading{
		{"air_temp,extra,K,y\n7,x,V,yes\n-9,x,new,no", scored, "[1 7 NaN NaN] [1 0]"},
		{"yes,0,v,7\nyes,0,v,8", scored, "[1 7 1 8] [1 1]"},
		{"yes,v,7\nyes,v,8", scored, "[1 7 1 8] [1 1]"},
		{"v,7", inputs, "[1 7] []"},
		{"0,v,7", inputs, "[1 7] []"},
		{"v,7", scored, "has 2 columns and no header, but the model has 2 inputs and 1 target"},
		{"k,wind,y\nu,1,no", scored, `lacks the model's input "Air Temp"`},
		{"k,Air Temp\nu,1", scored, `lacks the model's target "y"`},
		{"k,Air Temp,y\nu,1,maybe", scored, `"maybe" is not one of the model's classes`},
		{"p,q,r\n7,8,9", Options{Schema: nameless}, "[7 8] [9]"},
		{"column2,column1\n7,8", Options{Schema: nameless, InputsOnly: true}, "[8 7] []"},
		{"column2,other\n7,8", Options{Schema: nameless, InputsOnly: true}, `lacks the model's input "column1"`},
		{xy, Options{Schema: nameless}, "[7 8] [9]"},
		{xy, Options{Schema: trainedOn(t, xy, Options{Ignore: "x1"})}, "[8] [9]"},
		{xy, Options{Schema: trainedOn(t, "x1,y1\n1,2", Options{})}, "has 2 columns in x and 1 in y"},
		{xy, Options{Schema: trainedOn(t, "x2,x1,y1\n1,2,3", Options{})}, "[7 8] [9]"},
		{"7,8,9", Options{Schema: trainedOn(t, xy, Options{})}, "[7 8] [9]"},
		{"t,y,z\n1,2,3", Options{Schema: twins}, `lacks the model's input "T"`},
		{"T,t,z\n1,2,3", Options{Schema: twins}, "[2 1] [NaN 3]"},
	})
}

func TestSelectCountsTheFilesColumns(t *testing.T) {
	schema := trainedOn(t, "a,y,b,z\n1,2,3,4", Options{Target: "z,y"})
	if picked, err := Select(schema.Targets, "2"); err != nil || !slices.Equal(picked, []int{1}) {
		t.Errorf("column 2 is the second target: %v, %v", picked, err)
	}
	if _, err := Select(schema.Inputs, "2"); !badinput.Is(err) {
		t.Errorf("column 2 is no input: %v", err)
	}
}

func FuzzOpen(f *testing.F) {
	f.Add("a,k,y\n1,u,p\n2,v,q\n,w,", "2-")
	f.Add(archiveText(array{"x", []int{1, 2}, []float32{1, 2}}, array{"y", []int{1}, []float32{3}}), "")
	f.Fuzz(func(t *testing.T, text, target string) {
		file, set, err := load(t, text, Options{Target: target})
		if err == nil {
			_, err = file.Inspect()
			show(t, text, Options{Schema: set.Columns})
		}
		if err != nil && !badinput.Is(err) {
			t.Error(err)
		}
	})
}

func TestPandasIndexIsNotTheDefaultTarget(t *testing.T) {
	f, err := Open("../table/testdata/indexed.parquet", Options{})
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	if got := fmt.Sprint(Names(f.Schema().Inputs), Names(f.Schema().Targets)); got != "[x run] [y]" {
		t.Error(got)
	}
}

func TestOpenPairReadsTheSecondAsTheFirst(t *testing.T) {
	x := array{"x", []int{2, 1}, []float32{1, 2}}
	good, infinite := archiveText(x, array{"y", []int{2}, []float32{3, 4}}), archiveText(x, array{"y", []int{2}, []float32{3, float32(math.Inf(1))}})
	for _, c := range []struct{ data, test, want string }{
		{good, good, "[3 4]"},
		{"a,y\n1,u\n2,v", "y,a\nv,1", "[1]"},
		{infinite, good, "infinite"},
		{good, infinite, "infinite"},
	} {
		data, test, err := OpenPair(writeText(t, c.data), writeText(t, c.test), Options{})
		got := fmt.Sprint(err)
		if err == nil {
			set, _ := Load(test)
			got = fmt.Sprint(set.Y.Data)
			data.Close()
			test.Close()
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
