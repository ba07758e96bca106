package worker

import (
	"errors"
	"fmt"
	"net"
	"os"

	"example.com/sounder/internal/trust"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/rundir"
)

// ErrOver says that the run has finished.
var ErrOver = errors.New("the run is over")

// Locator finds the coordinator, before each attempt to reach it. The worker tries again after any
// error but ErrOver and bad input.
type Locator func() (address string, token trust.Token, err error)

// At locates a coordinator whose address is known.
func At(address string, token trust.Token) Locator {
	return func() (string, trust.Token, error) { return address, token, nil }
}

// InRun locates the coordinator of a run directory, which need not exist yet.
func InRun(run string) Locator {
	return func() (string, trust.Token, error) {
		if rundir.Finished(run) {
			return "", "", ErrOver
		}
		contact, err := rundir.ReadContact(run)
		if err != nil {
			return "", "", badinput.Mark(err)
		} else if contact.Address == "" {
			return "", "", fmt.Errorf("%s has no coordinator yet", run)
		}
		// A laptop's own name often does not resolve.
		own, _ := os.Hostname()
		if host, port, _ := net.SplitHostPort(contact.Address); host == own {
			contact.Address = net.JoinHostPort("localhost", port)
		}
		token, err := trust.ParseToken(contact.Token)
		return contact.Address, token, err
	}
}
