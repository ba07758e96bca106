// Package badinput marks the errors that a user can mend by changing a file or a setting.
package badinput

import (
	"errors"
	"fmt"
)

type marked struct{ error }

func (m marked) Unwrap() error { return m.error }

// Mark blames err on the user's input. It keeps nil as nil.
func Mark(err error) error {
	if err == nil {
		return nil
	}
	return marked{err}
}

// Is reports whether err, or an error that it wraps, was marked.
func Is(err error) bool {
	_, ok := errors.AsType[marked](err)
	return ok
}

// Errorf is fmt.Errorf, marked.
func Errorf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...)}
}
