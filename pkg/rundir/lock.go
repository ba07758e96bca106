package rundir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"example.com/sounder/pkg/badinput"
)

const (
	lockFile = "lock"
	// lockPatience outlasts a look by Active.
	lockPatience = 250 * time.Millisecond
)

// takeLock takes a lock that the system releases however this process ends.
func takeLock(run string) (*flock.Flock, error) {
	ctx, cancel := context.WithTimeout(context.Background(), lockPatience)
	defer cancel()
	lock := flock.New(filepath.Join(run, lockFile), flock.SetFlag(os.O_CREATE|os.O_RDWR), flock.SetPermissions(0o644))
	_, err := lock.TryLockContext(ctx, lockPatience/25)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, badinput.Errorf("another process is already training in %s: see 'sounder status %s'", run, run)
	} else if err != nil {
		return nil, fmt.Errorf("locking %s: %w", run, err)
	}
	return lock, nil
}

// Active reports whether some process has the run open.
func Active(run string) bool {
	lock := flock.New(filepath.Join(run, lockFile), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}
