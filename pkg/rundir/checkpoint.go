package rundir

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/train"
)

const checkpointDir = "checkpoints"

// ErrNotSaved marks a failure to save a checkpoint, which leaves the last one as it was.
var ErrNotSaved = errors.New("cannot save a checkpoint")

func (r *Run) checkpointPath(job string) string {
	return filepath.Join(r.Path, checkpointDir, url.QueryEscape(job)+".gob")
}

// Save implements train.Checkpoints. The file is a gob and then its SHA-256.
func (r *Run) Save(job string, c *train.Checkpoint) error {
	var content bytes.Buffer
	if err := gob.NewEncoder(&content).Encode(c); err != nil {
		return err
	}
	sum, path := sha256.Sum256(content.Bytes()), r.checkpointPath(job)
	err := os.MkdirAll(filepath.Dir(path), 0o755)
	if err == nil {
		err = atomicfile.WriteBytes(path, 0o644, append(content.Bytes(), sum[:]...))
	}
	if err != nil {
		return fmt.Errorf("%w: %w", ErrNotSaved, err)
	}
	return nil
}

// Load implements train.Checkpoints.
func (r *Run) Load(job string) (*train.Checkpoint, error) {
	path := r.checkpointPath(job)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	end := len(content) - sha256.Size
	c := new(train.Checkpoint)
	if end < 0 || sha256.Sum256(content[:end]) != [sha256.Size]byte(content[end:]) || gob.NewDecoder(bytes.NewReader(content)).Decode(c) != nil {
		return nil, badinput.Errorf("the checkpoint %s is damaged: restore it, or move it away to repeat that fit from its start", path)
	}
	return c, nil
}
