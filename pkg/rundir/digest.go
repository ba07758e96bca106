package rundir

import (
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/shard"
)

// Digest tells whether data has changed. It is of the columns and numbers, so a file that was only
// moved or saved again has the same one.
func Digest(data dataset.Source) (string, error) {
	inputs, targets := xxhash.New(), xxhash.New()
	for _, column := range slices.Concat(data.Schema().Inputs, data.Schema().Targets) {
		fmt.Fprintf(inputs, "%q%q", column.Name, column.Levels)
	}
	err := data.Scan(func(x, y dataset.Matrix) error {
		_, _ = inputs.Write(shard.Bytes(x.Data))
		_, _ = targets.Write(shard.Bytes(y.Data))
		return nil
	})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%016x%016x", inputs.Sum64(), targets.Sum64()), nil
}
