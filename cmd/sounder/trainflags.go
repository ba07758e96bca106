package main

import (
	"github.com/spf13/cobra"

	"example.com/sounder/pkg/badinput"
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/search"
	"example.com/sounder/pkg/train"
)

// methodFlags are the flags that decide what model training makes.
type methodFlags struct {
	chosen     train.Options
	covariance string
}

func (m *methodFlags) register(cmd *cobra.Command) {
	o, flags := &m.chosen, cmd.Flags()
	flags.Var(oneOf[search.Method]{&o.Method, search.Methods}, "method", "the search (default: guided, or classic for a loss with no slope)")
	flags.Var(oneOf[train.Effort]{&o.Effort, train.Efforts}, "effort", "how much time to spend on accuracy (default: normal)")
	flags.IntSliceVar(&o.Hidden, "hidden", nil, "`UNITS` in each hidden layer, such as 40,50,50 (default: chosen from the data)")
	flags.Var(oneOf[mlp.Activation]{&o.Activation, mlp.Activations}, "activation", "the hidden units' function (default: silu)")
	flags.Var(oneOf[energy.Loss]{&o.Loss, energy.Known()}, "loss", "the energy of a miss (default: cross-entropy for classes, squared for numbers)")
	flags.IntVar(&o.Bits, "bits", 0, "train through weights and activations of `N` bits, from 2 to 16")
	flags.IntVar(&o.Arithmetic.WeightBits, "weight-bits", 0, "give the weights `N` bits")
	flags.IntVar(&o.Arithmetic.ActivationBits, "activation-bits", 0, "give the activations `N` bits")
	flags.Float32Var(&o.Arithmetic.Span, "span", 0, "the `WIDTH`, a power of two, that the activations' bits cover (default: 4, or fitted to --from)")
	flags.Float32Var(&o.Arithmetic.Noise, "noise", 0, "train through noise of standard deviation `SIZE` in each hidden unit's sum")
	flags.Float32Var(&o.Step, "step", 0, "backpropagation's step `SIZE` (default: chosen from the data)")
	flags.BoolVar(&o.PerPattern, "per-pattern", false, "backpropagate with a step after every row, on one core")
	flags.BoolVar(&o.SSM, "ssm", false, "step size modification: larger steps into outputs that are seldom active")
	flags.Float32Var(&o.SSMCap, "ssm-cap", 0, "--ssm, with no step more than `N` times the usual")
	flags.BoolVar(&o.AMSE, "amse", false, "divide each row's energy by its number of active targets")
	flags.StringVar(&o.Jitter, "jitter", "", "noise in the inputs as a `SPEC` of standard deviations: 0.22, 5%, or 'tau*=0.1,g*=2%'")
	flags.StringVar(&m.covariance, "jitter-cov", "", "a `FILE` with the noise's full covariance, one row and column for each input")
	flags.Uint64Var(&o.Seed, "seed", 0, "the seed of every random choice")
	flags.IntVar(&o.Rounds, "rounds", 0, "run one fit of exactly `N` rounds")
	flags.DurationVar(&o.Time, "time", 0, "run one fit of this much training time, such as 30s")
	flags.IntVar(&o.Scale, "scale", 1, "make each round `N` times larger, to keep more cores busy")
}

// registerHolding adds the flags that only train has, as it alone holds rows out.
func (m *methodFlags) registerHolding(cmd *cobra.Command, data *dataFlags) {
	o, flags := &m.chosen, cmd.Flags()
	flags.IntVar(&o.Folds, "folds", 0, "also cross-validate, in `N` folds")
	flags.StringVar(&data.chosen.Group, "group", "", "hold out rows together when they have the same value in column `COL`")
	flags.IntVar(&o.Committee, "committee", 0, "average `N` networks (default: chosen from the data, or 1 with --hidden)")
	flags.BoolVar(&o.KeepWild, "keep-wild", false, "train even on targets that lie far from the rest for no reason that the inputs give")
}

// options returns the choices for data with these inputs.
func (m *methodFlags) options(cmd *cobra.Command, inputs []dataset.Column) (train.Options, error) {
	o := m.chosen
	for name, zero := range map[string]bool{"rounds": o.Rounds == 0, "time": o.Time == 0, "scale": o.Scale == 0, "folds": o.Folds == 0, "committee": o.Committee == 0,
		"bits": o.Bits == 0, "weight-bits": o.Arithmetic.WeightBits == 0, "activation-bits": o.Arithmetic.ActivationBits == 0} {
		if zero && cmd.Flags().Changed(name) {
			return o, badinput.Errorf("--%s must be above zero", name)
		}
	}
	var err error
	if m.covariance != "" {
		o.JitterCovariance, err = dataset.ReadCovariance(m.covariance, inputs)
	}
	return o, err
}
