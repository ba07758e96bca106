package table

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"example.com/sounder/pkg/badinput"
)

// render shows a table as "names / row / row", with text columns in quotes.
func render(t *Table, err error) (string, error) {
	if err != nil {
		return "", err
	}
	defer t.Close()
	rows, err := t.All()
	if err != nil {
		return "", err
	}
	lines := []string{strings.Join(t.Names, " ")}
	for _, row := range rows {
		cells := make([]string, len(t.Names))
		for col := range cells {
			if t.Columns[col].Text {
				cells[col], err = t.Label(row, col)
				cells[col] = "'" + cells[col] + "'"
			} else {
				var value float64
				value, err = t.Number(row, col)
				cells[col] = fmt.Sprint(value)
			}
			if err != nil {
				return "", err
			}
		}
		lines = append(lines, strings.Join(cells, " "))
	}
	return strings.Join(lines, " / "), nil
}

func renderText(text string, options Options) (string, error) {
	return render(Read("t", strings.NewReader(text), options))
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	w.Close()
	return b.String()
}

func inUTF16(text string) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		b = append(b, byte(unit), byte(unit>>8))
	}
	return string(b)
}

func TestWaysToSaveOneTable(t *testing.T) {
	const (
		clean = "a,b,c\n1.5,x,-2\n3,y,4000.25\n5,x,6\n"
		want  = "a b c / 1.5 'x' -2 / 3 'y' 4000.25 / 5 'x' 6"
	)
	for name, text := range map[string]string{
		"clean":            clean,
		"windows":          "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"old mac":          strings.ReplaceAll(clean, "\n", "\r"),
		"unicode text":     inUTF16(strings.ReplaceAll(clean, ",", "\t")),
		"gzip":             gzipped(clean),
		"decimal commas":   "a;b;c\n1,5;x;-2\n3;y;4.000,25\n5;x;6",
		"quoted commas":    "a,b,c\n\"1,5\",x,-2\n3,y,\"4000,25\"\n5,x,6",
		"thousands":        "a,b,c\n1.5,x,−2\n3,y,\"4,000.25\"\n５,x,6",
		"aligned":          "  a   b \t c \n 1.5  x  -2\n 3  \"y\"  4.00025e3\n 5  x  6 \n",
		"bars":             strings.ReplaceAll(clean, ",", " | "),
		"padded":           strings.ReplaceAll(clean, ",", " , "),
		"savetxt":          "# " + clean,
		"savetxt spaces":   "# " + strings.ReplaceAll(clean, ",", " "),
		"title":            "Results of the trial\n\n" + clean,
		"padded title":     "Results,,\n,,\n" + clean,
		"details":          "Exported,2024-03-01\nRows,3\n\n" + clean,
		"groups":           "in,,out\n" + clean,
		"units":            "a,b,c\nmm,,kg\n" + clean[6:],
		"dashes as units":  "a,b,c\n-,,-\n" + clean[6:],
		"totals":           clean + "\nTotal:,,4004.25\nmean,,1334.75\n,,\n",
		"separator hint":   "sep=;\n" + strings.ReplaceAll(clean, ",", ";"),
		"fenced":           "```csv\n" + clean + "```\n",
		"empty rows":       "a,b,c\n1.5,x,-2\n,,\n  \n3,y,4000.25\n5,x,6\n,,\n\n",
		"trailing columns": strings.ReplaceAll(clean, "\n", ",,\n"),
		"arff": "% note\n@RELATION r\n@attribute 'a' real\n@attribute b {x, 'y'}\n@attribute c NUMERIC\n@data\n" +
			"1.5,x,-2\n% note\n3, 'y', 4000.25 % note\n{0 5, 2 6}\n",
	} {
		if got, err := renderText(text, Options{}); got != want {
			t.Errorf("%s: %s, %v", name, got, err)
		}
	}
}

func TestGuessesAndOptions(t *testing.T) {
	for _, c := range []struct {
		text    string
		options Options
		want    string
	}{
		{"1,2\n3,4", Options{}, "column1 column2 / 1 2 / 3 4"},
		{"1,M\n3,R", Options{}, "column1 column2 / 1 'M' / 3 'R'"},
		{"?,M\n3,R\n4,R", Options{}, "column1 column2 / NaN 'M' / 3 'R' / 4 'R'"},
		{"1,5;2,5\n3,5;4,5", Options{}, "column1 column2 / 1.5 2.5 / 3.5 4.5"},
		{"a;b\n1,234;2", Options{}, "a b / 1.234 2"},
		{"a\tb\n1,234\t2", Options{Decimal: "."}, "a b / 1234 2"},
		{"Title\n1,2\n3,4", Options{}, "column1 column2 / 1 2 / 3 4"},
		{"Source,Lab 3\n\nx,y\n1,2\n3,4", Options{}, "x y / 1 2 / 3 4"},
		{"0,1,2\n.5,.1,7\n3,.2,9", Options{}, "0 1 2 / 0.5 0.1 7 / 3 0.2 9"},
		{"0,1,2\n0,1,7\n3,1,2", Options{}, "column1 column2 column3 / 0 1 2 / 0 1 7 / 3 1 2"},
		{"1,2\n3,4", Options{Header: HeaderYes}, "1 2 / 3 4"},
		{"a,b\nc,d", Options{Header: HeaderNo}, "column1 column2 / 'a' 'b' / 'c' 'd'"},
		{"kind,class\nu,p\nv,p", Options{}, "kind class / 'u' 'p' / 'v' 'p'"},
		{"u,p\nv,p", Options{}, "column1 column2 / 'u' 'p' / 'v' 'p'"},
		{"town\nNew York\nSan Jose", Options{}, "town / 'New York' / 'San Jose'"},
		{"pool,y\nsum,1\nmax,2\nsum,3", Options{}, "pool y / 'sum' 1 / 'max' 2 / 'sum' 3"},
		{"pool,y\nmax,2\nsum,3", Options{KeepTotals: true}, "pool y / 'max' 2 / 'sum' 3"},
		{"a,a,\n1,2,3", Options{}, "a a_2 column3 / 1 2 3"},
		{"a,b\n5%,None\n-,NA\n#N/A,u", Options{}, "a b / 0.05 'None' / NaN '' / NaN 'u'"},
		{"a;b\n-200;-200,0\nbad;0,5\n1;1", Options{Missing: []string{"-200", "bad"}}, "a b / NaN NaN / NaN 0.5 / 1 1"},
		{"a,b\n1,e\u0301\n2,é\n3,1.0", Options{}, "a b / 1 'é' / 2 'é' / 3 '1'"},
		{"y\n\n1\n\n2\n\n", Options{Header: HeaderYes, KeepEmptyRows: true}, "y / NaN / 1 / NaN / 2 / NaN"},
		{"y,z\n1,2\n\n,\n3,4\n\n", Options{Header: HeaderYes, KeepEmptyRows: true}, "y z / 1 2 / NaN NaN / 3 4"},
	} {
		if got, err := renderText(c.text, c.options); got != c.want {
			t.Errorf("%q: %s, %v", c.text, got, err)
		}
	}
}

func TestFaultsNameTheirPlace(t *testing.T) {
	long := "a,b\n" + strings.Repeat("1.25,2\n", 50)
	for text, want := range map[string]string{
		"":                           "cannot read t: it is empty",
		" \n,,\n":                    "t is empty",
		"a,b\n1,2\n3,4,5":            "t, row 3: it has 3 cells but the table has 2 columns",
		"a,b\n1,2\n3,\"4\n5,6\n7,8":  "row 3 has a stray or unclosed quote",
		"a,b\n1,2\n3,ca. 4\n5,6":     `t, row 3, column "b": "ca. 4" is not a number`,
		"a,b\n1,ca. 4\n3,4\n5,6":     `t, row 2, column "b": "ca. 4" is not a number`,
		"a,b\nx,y\n3,4\n5,6\n7,0x10": `"0x10" is not a number`,
		"a,b\n1,2\n3,-inf":           `row 3, column "b": the value is infinite`,
		"a\tb\n1,234\t2":             "may mark decimals or thousands",
		"a;b\n1,5;2\n2,5;2\n3.5;2":   `row 4, column "a": "3.5" does not use the decimal mark`,
		"a,\xb0C\n1,2":               "save the file as UTF-8",
		"\x89PNG\x00\x00":            "not a table",
		"\xd0\xcf\x11\xe0":           "save it as plain .xlsx",
		"PAR1 cut short":             "truncated or damaged",
		gzipped(long)[:30]:           "truncated",
		"@relation r\n@attribute a real\n@data\n1,2": "row 4 has 2 values",
		strings.Repeat("1,", MaxColumns+1):           "over the limit",
	} {
		if _, err := renderText(text, Options{}); !badinput.Is(err) || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v, want %s", text, err, want)
		}
	}
}

func TestSkippedRowsAreNoted(t *testing.T) {
	table, err := Read("t", strings.NewReader("Trial 7\na,b\nmm,kg\n1,2\n3,4\n5,6\n7,8"), Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(table.Notes, "; "); got != `row 1 is not read as data: "Trial 7"; row 3 is not read as data: "mm kg"` {
		t.Error(got)
	}
}

func TestParquet(t *testing.T) {
	const want = "double float half small unsigned long decimal flag word day stamp" +
		" / 1.5 0.10000000149011612 0.5 -3 4e+09 1.152921504606847e+18 -12.34 'true' 'red' '2024-03-01' '2024-03-01 18:30:00'" +
		" / NaN 2 -3 4 0 -1 0.05 'false' '' '' ''" +
		" / -2.25 NaN 7 NaN 1 NaN NaN '' 'blue' '1969-12-31' ''"
	content, _ := os.ReadFile("testdata/types.parquet")
	if got, err := render(Open("testdata/types.parquet", Options{})); got != want {
		t.Errorf("%s, %v", got, err)
	}
	if got, err := renderText(gzipped(string(content)), Options{}); got != want {
		t.Errorf("gzipped and piped: %s, %v", got, err)
	}
}

// These files have many pages and two row groups, and "halves" outgrows its dictionary.
func TestParquetPages(t *testing.T) {
	want := []string{"halves few word"}
	for i := range 9000 {
		half := float64(i%4000) / 2
		if i%7 == 0 {
			half = math.NaN()
		}
		want = append(want, fmt.Sprintf("%v %d 'w%d'", half, i%5, i%3))
	}
	for _, path := range []string{"testdata/pages1.parquet", "testdata/pages2.parquet"} {
		if got, err := render(Open(path, Options{})); got != strings.Join(want, " / ") {
			t.Errorf("%s: %.200s, %v", path, got, err)
		}
	}
}

func TestWorkbook(t *testing.T) {
	for sheet, want := range map[string]string{
		"":      "column1 when load share kind / NaN '2024-03-01' 1234.5678 0.25 'a' / NaN '2024-03-02' NaN 0.5 'b' / NaN '2024-03-03' 3 1 ''",
		"other": "p q held / 1 2 'TRUE'",
		"3":     "p q held / 1 2 'TRUE'",
	} {
		if got, err := render(Open("testdata/book.xlsx", Options{Sheet: sheet})); got != want {
			t.Errorf("sheet %q: %s, %v", sheet, got, err)
		}
	}
	if _, err := Open("testdata/book.xlsx", Options{Sheet: "none"}); !badinput.Is(err) || !strings.Contains(err.Error(), `"Blank", "Runs", "Other"`) {
		t.Error(err)
	}
}

func TestWrittenTextStaysTextAndReadsBack(t *testing.T) {
	texts := []string{"=1+1", "@SUM(A1)", "-ve", "+", "-5", "a,b", "a;b", `say "hi"`, "two\nlines", "'quoted'"}
	var c CSV
	c.Row(texts...)
	c.Float32(0.1)
	c.Float32(float32(math.NaN()))
	c.Float64(1e-7)
	c.Float32(3e6)
	c.EndRow()
	c.Row("")
	var out strings.Builder
	_, _ = c.WriteTo(&out)
	if want := "'=1+1,'@SUM(A1),'-ve,+,-5,\"a,b\",\"a;b\",\"say \"\"hi\"\"\",\"two\nlines\",'quoted'\n0.1,,1e-07,3000000\n\"\"\n"; out.String() != want {
		t.Fatalf("%q", out.String())
	}
	table, err := Read("t", strings.NewReader(out.String()), Options{Header: HeaderYes})
	if err != nil || fmt.Sprint(table.Names) != fmt.Sprint(texts) {
		t.Errorf("%+v, %v", table, err)
	}
}

func FuzzRead(f *testing.F) {
	for _, seed := range []string{
		"T\n\na;b\nm;s\n1,5;x\n2;\"y\"\n", "# a b\n1 2\n3\n", "0,1,2\n5,4,3\n",
		"@relation r\n@attribute 'a b' {x,y}\n@attribute c real\n@data\n{1 2}\n'x',?\n",
	} {
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, text string, keepEmpty bool) {
		if _, err := renderText(text, Options{KeepEmptyRows: keepEmpty}); err != nil && !badinput.Is(err) {
			t.Error(err)
		}
	})
}

func TestDamagedBinaryFilesAreBadInput(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, path := range []string{"testdata/types.parquet", "testdata/book.xlsx"} {
		whole, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for range 150 {
			damaged, at := bytes.Clone(whole), random.IntN(len(whole))
			damaged[at] = byte(random.Uint32())
			if _, err := renderText(string(damaged), Options{}); err != nil && !badinput.Is(err) {
				t.Errorf("%s with byte %d changed: %v", path, at, err)
			}
			if _, err := renderText(string(whole[:max(at, 8)]), Options{}); !badinput.Is(err) {
				t.Errorf("%s cut at %d: %v", path, at, err)
			}
		}
	}
}
