package query

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"example.com/sounder/pkg/table"
)

// byHand has four open questions, of which the last two are close together.
func byHand(t *testing.T) *Campaign {
	plan := quickPlan(20)
	plan.Classify, plan.ByHand = false, true
	c := must(New(plan, nil))
	if err := c.Declare([]string{"y", "z"}); err != nil {
		t.Fatal(err)
	}
	for i, x := range [][]float64{{-1.2345, 0.0321}, {1.9999, 1.5}, {0.5123, -0.7011}, {0.5377, -0.6944}} {
		if err := c.note(record{Ask: i + 1, X: x}, record{Send: i + 1}); err != nil {
			t.Fatal(err)
		}
	}
	return c
}

func tell(t *testing.T, c *Campaign, text string, replace bool) error {
	path := filepath.Join(t.TempDir(), "answers.csv")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	told, err := c.ReadSheet(path, table.Options{}, replace)
	if err != nil {
		return err
	}
	return c.Tell(told)
}

func answers(c *Campaign) (all [][]string) {
	for _, q := range c.Questions {
		all = append(all, q.Answer)
	}
	return all
}

func TestSheetsAsTheyComeBack(t *testing.T) {
	want := [][]string{{"1.5", "2"}, nil, {"3", ""}, {"", ""}}
	for name, text := range map[string]string{
		"as written":      "question,a,b,y,z\n1,-1.2345,0.0321,1.5,2\n2,1.9999,1.5,,\n3,0.5123,-0.7011,3,\n4,0.5377,-0.6944,undefined,\n",
		"sorted, rounded": "Z,Y,notes,Question,a,b\n,Undefined,broke,4,0.5,-0.7\n,3,,3.0,0.5,-0.7\n2,1.50,,1,-1.2,0.0\n-,,later,2,2,1.5\n",
		"no numbers":      "a,b,y,z\n0.51,-0.70,3,\n-1.23,0.03,1.5,2\n0.53,-0.69,undefined,undefined\n",
		"no inputs":       "question,y,z\n3,3,\n4,undefined,\n1,1.5,2\n",
		"German":          "Versuch 3\n\nquestion;a;b;y;z\r\n1;-1,2345;0,0321;1,5;2\r\n3;0,5123;-0,7011;3;\r\n;;;;\r\n4;0,5377;-0,6944;undefined;\r\n",
	} {
		c := byHand(t)
		for range 2 {
			if err := tell(t, c, text, false); err != nil || !reflect.DeepEqual(answers(c), want) {
				t.Errorf("%s: got %q, %v", name, answers(c), err)
			}
		}
	}
}

func TestADoubtfulSheetRecordsNothing(t *testing.T) {
	for rows, want := range map[string]string{
		"2,0.5123,-0.7011,1,1":   "only some columns were sorted",
		"2,1,1.5,1,1":            "only some columns were sorted",
		",0.5,-0.7,1,1":          "both question 3 and question 4",
		",1.1,1.1,1,1":           "no question",
		"9,1,1,1,1":              "not the number of a question",
		"2,1.9999,1.5,about 3,1": "not a number",
		"1,-1.2345,0.0321,2,1":   "another answer higher up",
	} {
		c := byHand(t)
		err := tell(t, c, "question,a,b,y,z\n1,-1.2345,0.0321,1,1\n"+rows+"\n", false)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "row 3") || len(c.Labelled()) > 0 {
			t.Errorf("%s: got %v", rows, err)
		}
	}
}

func TestAnAnswerChangesOnlyOnRequest(t *testing.T) {
	c := byHand(t)
	for _, step := range []struct {
		cells, want     string
		replace, refuse bool
	}{{cells: "1.2345,", want: "1.2345,"}, {cells: "1.23,7", want: "1.2345,7"}, {cells: "1,7", want: "1.2345,7", refuse: true}, {cells: "2,", want: "2,7", replace: true}} {
		err := tell(t, c, "question,y,z\n1,"+step.cells+"\n", step.replace)
		if got := strings.Join(c.Questions[0].Answer, ","); got != step.want || (err != nil) != step.refuse {
			t.Errorf("%+v: got %s, %v", step, got, err)
		}
	}
}

func TestOpenQuestionsComeAgainAndArePaidForOnce(t *testing.T) {
	c, trainer := byHand(t), newTrainer(t, 1)
	if got := must(c.Ask(t.Context(), trainer, 0)); len(got) != 4 || c.Spent != 4 {
		t.Errorf("before any answer: %d questions, %d spent", len(got), c.Spent)
	}
	if err := tell(t, c, "question,y,z\n1,1,1\n3,2,2\n", false); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		if got := must(c.Ask(t.Context(), trainer, 0)); len(got) != 10 || got[0].ID != 2 || c.Spent != 12 {
			t.Errorf("%d questions, %d spent", len(got), c.Spent)
		}
	}
	if got := must(c.Ask(t.Context(), trainer, 99)); len(got) != 18 || c.Spent != 20 {
		t.Errorf("past the budget: %d questions, %d spent", len(got), c.Spent)
	}
}
