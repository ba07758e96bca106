package pipeline

import (
	"fmt"
	"runtime"
	"testing"

	"go.uber.org/goleak"
)

func TestOrderIsKeptAndTheEarliestErrorWins(t *testing.T) {
	defer goleak.VerifyNone(t)
	endless := func(emit func(int) error) error {
		for i := 0; ; i++ {
			if err := emit(i); err != nil {
				return err
			}
		}
	}
	work := func(i int) error {
		for range 10 - i%10 {
			runtime.Gosched()
		}
		if i >= 500 {
			return fmt.Errorf("item %d", i)
		}
		return nil
	}
	next := 0
	err := Run(endless, work, func(i int) error {
		if next++; i != next-1 {
			t.Errorf("item %d came in place %d", i, next-1)
		}
		return nil
	})
	if next != 500 || fmt.Sprint(err) != "item 500" {
		t.Errorf("%d items, %v", next, err)
	}
}
