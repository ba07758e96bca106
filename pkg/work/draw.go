package work

// Draws returns how many blocks a lane uses for a task.
func (f *Fit) Draws(task *Task, lane int) int { return min(task.Blocks, f.owned(task, lane)) }

func (f *Fit) owned(task *Task, lane int) int {
	return (f.Set(task).Len() - lane + f.Lanes - 1) / f.Lanes
}

// Draw returns the index, in the task's set, of the i-th block that a lane uses. Round after round,
// a lane goes through all of its blocks, in a new order each time.
func (f *Fit) Draw(task *Task, lane, i int) int {
	owned := f.owned(task, lane)
	if task.Blocks < owned {
		position := task.Round*task.Blocks + i
		random := f.Seed.For("order").At(lane).At(position / owned).Stream()
		start, step := random.IntN(owned), 1+random.IntN(owned)
		for !coprime(step, owned) {
			step++
		}
		i = (start + position%owned*step) % owned
	}
	return lane + i*f.Lanes
}

func coprime(a, b int) bool {
	for b != 0 {
		a, b = b, a%b
	}
	return a == 1
}
