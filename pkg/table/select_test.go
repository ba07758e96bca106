package table

import (
	"fmt"
	"strings"
	"testing"
)

func TestSelect(t *testing.T) {
	names := []string{"tau1", "tau2", "CO(GT)", "1-2", "Load, kN", "t", "T", "depth [m]"}
	for list, want := range map[string]string{
		"tau*":            "[0 1]",
		"TAU?":            "[0 1]",
		"*(GT), 1":        "[2 0]",
		"1-2":             "[3]",
		"2-3,tau*":        "[1 2 0]",
		"7-":              "[6 7]",
		"Load, kN,T":      "[4 6]",
		"load,_kn":        "[4]",
		"*[m]":            "[7]",
		"9":               "9 is not within columns 1 to 8",
		"3-2":             "3-2 is not within",
		"tau3":            `no column matches "tau3": there are "tau1", `,
		"tau1,":           `no column matches ""`,
		"99999999999999x": "no column matches",
	} {
		cols, err := Select(names, list)
		got := fmt.Sprint(cols)
		if err != nil {
			got = err.Error()
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: %s", list, got)
		}
	}
}
