package rundir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"example.com/sounder/pkg/atomicfile"
)

const (
	addressFile = "address"
	tokenFile   = "token"
)

// Contact is how workers reach a run's coordinator. It outlasts the coordinator, so that a resumed
// one can be reached the same way.
type Contact struct {
	Address, Token string
	// Published is set by ReadContact.
	Published time.Time
}

// TokenPath is where a run that has had a coordinator keeps its token.
func TokenPath(run string) string { return filepath.Join(run, tokenFile) }

// Publish writes the contact into a directory. Only its owner can read the token.
func (c Contact) Publish(run string) error {
	if err := atomicfile.WriteBytes(TokenPath(run), 0o600, []byte(c.Token+"\n")); err != nil {
		return err
	}
	return atomicfile.WriteBytes(filepath.Join(run, addressFile), 0o644, []byte(c.Address+"\n"))
}

// ReadContact returns what was last published. Its Address is empty if nothing was.
func ReadContact(run string) (Contact, error) {
	path := filepath.Join(run, addressFile)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Contact{}, nil
	} else if err != nil {
		return Contact{}, err
	}
	address, err := os.ReadFile(path)
	if err != nil {
		return Contact{}, err
	}
	token, err := os.ReadFile(TokenPath(run))
	return Contact{strings.TrimSpace(string(address)), strings.TrimSpace(string(token)), info.ModTime()}, err
}
