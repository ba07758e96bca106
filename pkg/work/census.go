package work

import (
	"example.com/sounder/pkg/internal/kernel"
	"example.com/sounder/pkg/shard"
)

// Kernel names an instruction set that lanes can be computed with. All give the same bits.
type Kernel = kernel.Path

// Kernels lists those that this processor can run, slowest first. The last is the one in use.
func Kernels() []Kernel { return kernel.Paths() }

// WithKernel calls run with another kernel in use. Nothing else may be computing.
func WithKernel(k Kernel, run func()) {
	defer kernel.Use(kernel.Current())
	kernel.Use(k)
	run()
}

// Census is how much work a task is.
type Census struct {
	Rows float64 `json:"rows"`
	// Evaluations counts each row once for every candidate or probe that it is run under.
	Evaluations float64 `json:"evaluations"`
	// MultiplyAdds counts those of the matrix products, without their padding.
	MultiplyAdds float64 `json:"multiply_adds"`
}

// Census computes a task's first lane to count its work. Nothing else may be computing.
func (f *Fit) Census(task *Task) (Census, error) {
	var c Census
	for lane := range f.Lanes {
		c.Rows += float64(shard.Rows * f.Draws(task, lane))
	}
	candidates := 1.
	switch task.Kind {
	case Probe:
		for _, chance := range ViewProbing(&f.Shape, task.Params).Chances {
			candidates += float64(chance)
		}
	case Perturb, PerturbWorst:
		perturbing := ViewPerturbing(&f.Shape, task.Params)
		candidates = float64(perturbing.Candidates())
	}
	threads := NewThreads(1)
	defer threads.Close()
	var err error
	counted := kernel.Count(func() { _, err = threads.Summer(f).Sum(task, 0, 1) })
	c.Evaluations, c.MultiplyAdds = candidates*c.Rows, float64(counted)*c.Rows/float64(shard.Rows*f.Draws(task, 0))
	return c, err
}
