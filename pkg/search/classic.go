package search

import (
	"example.com/sounder/pkg/energy"
	"example.com/sounder/pkg/mlp"
	"example.com/sounder/pkg/work"
)

// smoothShare is how much of a fit goes to the default energy, when its own is a count or a worst
// case. Those say too little about weights that are still far off.
const smoothShare = 0.5

// classic is the rule of Oh, Marks and El-Sharkawi: perturb the weights at random, measure the
// energy, and keep the lowest. Each round perturbs one layer, from the read-out down.
type classic struct {
	Config
	weights []float32
	rounder *mlp.Rounder
	walkers []*walker
	// progress has one element, from the last Tell.
	progress []float32
}

func newClassic(c Config) *classic {
	s := &classic{Config: c, weights: work.Floats(len(c.Start)), rounder: mlp.NewRounder(&c.Spec.Shape), progress: []float32{0}}
	copy(s.weights, c.Start)
	for layer := range c.Spec.Shape.Layers() {
		s.walkers = append(s.walkers, newWalker(&s.Config, layer, c.Spec.Shape.Layer(s.weights, layer)))
	}
	return s
}

func (s *classic) walker(round int) *walker { return s.walkers[len(s.walkers)-1-round%len(s.walkers)] }

func (s *classic) Ask(task *work.Task) {
	w, loss := s.walker(task.Round), s.Spec.Energy.Loss
	task.Kind, task.Coarse = work.Perturb, false
	task.Weights, task.Params = work.Resize(task.Weights, len(s.weights)), work.Resize(task.Params, len(w.params))
	copy(task.Weights, s.weights)
	copy(task.Params, w.params)
	// Lanes round the perturbed layer themselves, candidate by candidate.
	for layer := range s.walkers {
		if layer != w.Layer {
			s.rounder.Layer(s.Spec.Shape.Layer(task.Weights, layer))
		}
	}
	if (loss == energy.Worst || loss == energy.Misclassified) && s.progress[0] < smoothShare {
		work.SetSmooth(task.Params)
	} else if loss == energy.Worst {
		task.Kind = work.PerturbWorst
	}
}

func (s *classic) Tell(task *work.Task, sums work.Sums, progress float64) {
	s.progress[0] = float32(progress)
	s.walker(task.Round).learn(task, sums, float32(progress))
}

func (s *classic) Weights() []float32 { return s.weights }

func (s *classic) Retreat(weights []float32) {
	copy(s.weights, weights)
	for _, w := range s.walkers {
		w.restart(w.pace[size] / 2)
	}
}

func (s *classic) Memory() [][]float32 {
	memory := [][]float32{s.weights, s.progress}
	for _, w := range s.walkers {
		memory = append(memory, w.params, w.pace[:], w.moment.Data)
	}
	return memory
}
