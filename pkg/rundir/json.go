package rundir

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"

	"example.com/sounder/pkg/atomicfile"
	"example.com/sounder/pkg/badinput"
)

func writeJSON[T any](path string, value T) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, 0o644, append(text, '\n'))
}

// readJSON returns zero for a file that does not exist.
func readJSON[T any](path string) (T, error) {
	var value, zero T
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return zero, nil
	} else if err != nil {
		return zero, err
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return zero, badinput.Errorf("%s is damaged: %w", path, err)
	}
	return value, nil
}
