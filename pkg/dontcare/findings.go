package dontcare

import (
	"fmt"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"example.com/sounder/pkg/figure"
	"example.com/sounder/pkg/report"
)

// paperGain is what the paper reports for SSM: a test AMSE lower by this share.
const paperGain = 0.05

func (o *Outcome) each(of func(Errors) float64) []float64 {
	values := make([]float64, len(o.Seeds))
	for seed, errors := range o.Seeds {
		values[seed] = of(errors)
	}
	return values
}

func (o *Outcome) mean(of func(Errors) float64) float64 { return stat.Mean(o.each(of), nil) }

func rms(e Errors) float64  { return e.RMS }
func amse(e Errors) float64 { return e.AMSE }

// Findings compare the outcomes with the paper's claims, by test AMSE.
type Findings struct {
	// FillWorst says that fill does worse than smear whatever the seeds, and SmearNext that smear does worse than don't care.
	FillWorst bool `json:"fill_worse_than_smear"`
	SmearNext bool `json:"smear_worse_than_dont_care"`
	// Gain and CappedGain are the shares by which SSM lowers the mean error of training on AMSE.
	Gain       float64  `json:"ssm_gain"`
	CappedGain float64  `json:"capped_ssm_gain"`
	Verdicts   []string `json:"verdicts"`
}

// Judge says whether the paper's claims hold.
func Judge(outcomes []Outcome) (f Findings) {
	of := func(name string) *Outcome {
		return &outcomes[slices.IndexFunc(outcomes, func(o Outcome) bool { return o.Name == name })]
	}
	order := func(worse, better *Outcome) bool {
		apart, verdict := slices.Min(worse.each(amse)) > slices.Max(better.each(amse)), "is within the spread of the seeds"
		if apart || slices.Max(worse.each(amse)) < slices.Min(better.each(amse)) {
			verdict = holds(apart)
		}
		f.Verdicts = append(f.Verdicts, fmt.Sprintf("The paper's finding that %s is worse than %s %s: AMSE is %.2f against %.2f.",
			worse.Name, better.Name, verdict, worse.mean(amse), better.mean(amse)))
		return apart
	}
	f.FillWorst, f.SmearNext = order(of(filled), of(smeared)), order(of(smeared), of(plain))
	gain := func(name, subject string) float64 {
		without, with := of(onAMSE), of(name)
		share, wins := 1-with.mean(amse)/without.mean(amse), 0
		for seed, errors := range with.Seeds {
			if errors.AMSE < without.Seeds[seed].AMSE {
				wins++
			}
		}
		f.Verdicts = append(f.Verdicts, fmt.Sprintf("The paper's gain of 5%% %s for %s: it changes AMSE by %+.1f%%, and is better for %d of %d seeds.",
			holds(share >= paperGain), subject, -100*share, wins, len(with.Seeds)))
		return share
	}
	f.Gain, f.CappedGain = gain(withSSM, "SSM"), gain(withCapped, fmt.Sprintf("SSM capped at %d", ssmCap))
	return f
}

func holds(yes bool) string {
	if yes {
		return "holds"
	}
	return "does not hold"
}

// Table gives each treatment's test errors as means over the seeds.
func Table(outcomes []Outcome) report.Table {
	t := report.Table{Header: []string{"treatment", "step", "RMS", "range over seeds", "floor RMS", "MSE", "AMSE", "balanced MSE"}}
	for _, o := range outcomes {
		t.Add(o.Name, fmt.Sprint(o.Step), fmt.Sprintf("%.3f", o.mean(rms)), fmt.Sprintf("%.3f to %.3f", slices.Min(o.each(rms)), slices.Max(o.each(rms))),
			fmt.Sprintf("%.3f", o.mean(func(e Errors) float64 { return e.FloorRMS })), fmt.Sprintf("%.0f", o.mean(func(e Errors) float64 { return e.MSE })),
			fmt.Sprintf("%.2f", o.mean(amse)), fmt.Sprintf("%.2f", o.mean(func(e Errors) float64 { return e.BalancedMSE })))
	}
	return t
}

// Page sets out the outcomes with their curves and maps.
func (e *Experiment) Page(outcomes []Outcome) *report.Page {
	training := figure.Chart{Title: "Training patterns", XLabel: "round", YLabel: "RMS on active cells", LogY: true}
	test := training
	test.Title = "Test patterns"
	var rounds []float64
	for check := range curvePoints {
		rounds = append(rounds, float64((check+1)*e.Rounds)/curvePoints)
	}
	tuning := report.Table{Header: []string{"step"}}
	var guesses []figure.Guess
	for _, step := range e.steps() {
		tuning.Header = append(tuning.Header, fmt.Sprint(step))
	}
	for _, o := range outcomes {
		training.Series = append(training.Series, figure.Series{Name: o.Name, X: rounds, Y: o.TrainCurve, Style: figure.LinePoints})
		test.Series = append(test.Series, figure.Series{Name: o.Name, X: rounds, Y: o.TestCurve, Style: figure.LinePoints})
		row := []string{o.Name}
		for _, miss := range o.Validation {
			row = append(row, fmt.Sprintf("%.3f", miss))
		}
		tuning.Add(row...)
		guesses = append(guesses, figure.Guess{Name: o.Name, Values: o.sample})
	}
	mode := "a step after each round"
	if e.PerPattern {
		mode = "a step after each pattern"
	}
	page := &report.Page{Title: "Training with don't-care outputs", Lead: strings.Join(Judge(outcomes).Verdicts, " ")}
	page.Sections = []report.Section{
		{Heading: "Test errors", Tables: []report.Table{Table(outcomes)}, Text: fmt.Sprintf(
			"%d training and %d test patterns, scored on active cells only, as means over %d seeds. Every network has hidden layers %v of %s units, "+
				"and is trained by backpropagation for %d rounds of 256 patterns, with %s. "+
				"Floor RMS is over the deepest active cell of each column that the floor cuts short.",
			e.Train.Len(), e.Test.Len(), e.Seeds, e.Hidden, e.Activation, e.Rounds, mode)},
		{Heading: "Step sizes", Tables: []report.Table{tuning}, Text: "RMS on a held-out fifth of the training patterns. Each treatment takes its best step."},
		{Heading: "Curves", Text: "The best network so far, from the first seed.", Figure: figure.Figure{Panels: []figure.Panel{training, test}, Columns: 2, Width: 450, Height: 330}},
		{Heading: "Maps", Text: "The first test pattern, from the first seed.",
			Figure: figure.Maps(e.Grid.Compare("Target", e.Test.X.Row(0), e.Test.Y.Row(0), guesses...))},
	}
	return page
}
