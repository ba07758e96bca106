package query

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/table"
)

// undefinedWord is what a person writes where there will be no answer, since a blank means "not yet".
const undefinedWord = "undefined"

// Told is what a filled-in sheet adds to a campaign.
type Told struct {
	// Answers are new. Repeats were recorded already, and Blanks stay open.
	Answers int `json:"answers"`
	Repeats int `json:"repeats"`
	Blanks  int `json:"blanks"`
	records []record
}

// Tell records what ReadSheet found.
func (c *Campaign) Tell(told *Told) error { return c.note(told.records...) }

// sheet is a table that has come back from a person.
type sheet struct {
	*table.Table
	ledger          *Ledger
	id              int
	inputs, outputs []int
	check           *checker
	replace         bool
	// heard holds the answers that the sheet has given so far.
	heard map[*Question][]string
}

// ReadSheet finds the answers in a table, whose rows and columns may be in any order, with inputs rounded
// and answers left blank. A fault in any row refuses them all. With replace, it may change earlier answers.
func (l *Ledger) ReadSheet(path string, options table.Options, replace bool) (*Told, error) {
	t, err := table.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	s := &sheet{Table: t, ledger: l, check: l.checker(l.Outputs), replace: replace, heard: map[*Question][]string{}}
	if err := s.findColumns(); err != nil {
		return nil, err
	}
	rows, err := t.All()
	told := new(Told)
	for i := 0; i < len(rows) && err == nil; i++ {
		err = s.read(rows[i], told)
	}
	return told, err
}

func (s *sheet) findColumns() error {
	index := table.NewIndex(s.Names)
	s.id = index.Find(s.ledger.idName())
	for _, in := range s.ledger.Plan.Inputs {
		if s.inputs = append(s.inputs, index.Find(in.Name)); index.Find(in.Name) < 0 && s.id < 0 && in.Low < in.High {
			return badinput.Errorf("%s has neither the column %s nor the input %s, so its rows cannot be matched with the questions: its columns are %s",
				s.Path, table.Quote(s.ledger.idName()), table.Quote(in.Name), table.List(s.Names))
		}
	}
	for _, output := range s.ledger.Outputs {
		if s.outputs = append(s.outputs, index.Find(output.Name)); index.Find(output.Name) < 0 {
			return badinput.Errorf("%s lacks the column %s for the answers: its columns are %s", s.Path, table.Quote(output.Name), table.List(s.Names))
		}
	}
	return nil
}

func (s *sheet) read(row table.Row, told *Told) error {
	cells, filled := make([]string, len(s.outputs)), false
	for i, col := range s.outputs {
		if strings.EqualFold(row.Text(col), undefinedWord) {
			filled = true
			continue
		}
		var err error
		if cells[i], err = s.check.accept(i, s.cell(row, i)); err != nil {
			return s.Errorf(row.Line, col, "%v: correct it, leave it blank for now, or write %q if there will be no answer", err, undefinedWord)
		}
		filled = filled || cells[i] != ""
	}
	if !filled {
		told.Blanks++
		return nil
	}
	q, err := s.match(row)
	if err != nil {
		return err
	}
	return s.answer(row, q, cells, told)
}

// cell reads an answer, in which a mark such as "-" among numbers is a blank.
func (s *sheet) cell(row table.Row, output int) string {
	col := s.outputs[output]
	if value, err := s.Number(row, col); err == nil && value != value && !s.ledger.Outputs[output].Class {
		return ""
	}
	return cellText(s.Table, row, col)
}

func (s *sheet) answer(row table.Row, q *Question, cells []string, told *Told) error {
	earlier, twice := s.heard[q]
	if !twice {
		earlier = q.Answer
	}
	for i, before := range earlier {
		switch {
		case before == "":
		case cells[i] == "" || cells[i] == before || !s.ledger.Outputs[i].Class && !s.replace && isRounded(cells[i], before):
			cells[i] = before
		case twice:
			return s.Errorf(row.Line, s.outputs[i], "question %d has another answer higher up, %s: keep one", q.ID, table.Quote(before))
		case !s.replace:
			return s.Errorf(row.Line, s.outputs[i], "question %d already has the answer %s: give --replace to change it", q.ID, table.Quote(before))
		}
	}
	if s.heard[q] = cells; earlier != nil && slices.Equal(earlier, cells) {
		told.Repeats++
	} else {
		told.Answers, told.records = told.Answers+1, append(told.records, record{Answer: q.ID, Y: cells})
	}
	return nil
}

// match finds a row's question by its number, or else by its inputs. Where it has both, they must agree,
// since sorting only some columns would pair answers with the wrong questions.
func (s *sheet) match(row table.Row) (*Question, error) {
	x, slack, complete := make([]float64, len(s.inputs)), make([]float64, len(s.inputs)), true
	for j, col := range s.inputs {
		if x[j] = math.NaN(); col >= 0 {
			var err error
			if x[j], err = s.Number(row, col); err != nil {
				return nil, s.Errorf(row.Line, col, "%s is not the number that was asked", table.Quote(row.Text(col)))
			}
		}
		in := s.ledger.Plan.Inputs[j]
		// A round number such as 100 may be exact, so its slack is limited. Decimals that are written out, as in 0.00, speak for themselves.
		slack[j] = min(lastDigit(x[j]), max((in.High-in.Low)/8, 1e-3*math.Abs(x[j])))
		if col >= 0 {
			if places := decimalPlaces.FindString(row.Text(col)); places != "" {
				slack[j] = max(slack[j], math.Pow10(1-len(places)))
			}
		}
		complete = complete && (x[j] == x[j] || in.Low == in.High)
	}
	differs := func(q *Question, share float64) int {
		for j := range x {
			if math.Abs(q.X[j]-x[j]) > share*slack[j]+1e-7*math.Abs(x[j]) {
				return j
			}
		}
		return -1
	}
	if s.id >= 0 && row.Text(s.id) != "" {
		id, err := s.Number(row, s.id)
		if err != nil || id != math.Trunc(id) || id < 1 || id > float64(len(s.ledger.Questions)) {
			return nil, s.Errorf(row.Line, s.id, "%s is not the number of a question in this campaign", table.Quote(row.Text(s.id)))
		}
		q := s.ledger.Questions[int(id)-1]
		if j := differs(q, 1); j >= 0 {
			return nil, s.Errorf(row.Line, s.inputs[j], "question %d asked about %g, not %g: if only some columns were sorted, undo that", q.ID, q.X[j], x[j])
		}
		return q, nil
	}
	// A cell that was rounded is within half a digit, and one that was cut short within a whole one.
	for _, share := range []float64{0, 0.5, 1} {
		fits := s.ledger.where(func(q *Question) bool { return complete && q.Reason != Given && differs(q, share) < 0 })
		if len(fits) == 1 {
			return fits[0], nil
		} else if len(fits) > 1 {
			return nil, s.Errorf(row.Line, -1, "the inputs fit both question %d and question %d: keep more digits, or the column %s",
				fits[0].ID, fits[1].ID, table.Quote(s.ledger.idName()))
		}
	}
	return nil, s.Errorf(row.Line, -1, "no question of this campaign has these inputs")
}

var (
	decimalPlaces = regexp.MustCompile(`[.,]\d+$`)
	scientific    = regexp.MustCompile(`^-?\d\.?(\d*)e(.+)$`)
)

// lastDigit is the place value of the last digit that a number needs, such as 0.01 for 1.25.
func lastDigit(value float64) float64 {
	parts := scientific.FindStringSubmatch(strconv.FormatFloat(value, 'e', -1, 64))
	if parts == nil || value == 0 {
		return math.Inf(1)
	}
	exponent, _ := strconv.Atoi(parts[2])
	return math.Pow10(exponent - len(parts[1]))
}

// isRounded reports whether one number is another, saved again with fewer digits.
func isRounded(short, long string) bool {
	a, _ := strconv.ParseFloat(short, 64)
	b, _ := strconv.ParseFloat(long, 64)
	return math.Abs(a-b) <= min(lastDigit(a)/2, 0.05*math.Abs(b))
}
