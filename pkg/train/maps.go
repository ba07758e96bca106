package train

import (
	"math"

	"example.com/sounder/pkg/search"
)

// wideOutputs is the number of outputs from which the read-out is most of a network.
const wideOutputs = 32

func wideHidden(effort Effort) []int {
	if effort == Best {
		return []int{64, 64, 64, 64}
	}
	return []int{40, 50, 50}
}

// wideSchedule returns how to train a network with wide outputs: the lanes and rounds that it should
// have at this scale, and the tuning of guided search.
func wideSchedule(effort Effort, scale int) (lanes, rounds int, tuning search.Tuning) {
	tuning = search.Tuning{Step: 0.035, Decay: 0.01, ReadoutStep: 0.008, ReadoutDecay: 0.25, InputShrink: 0.06,
		Momentum: 0.75, Probes: 32, ProbeSize: 0.01, Turns: 2}
	switch effort {
	case Quick:
		lanes, rounds = 2, 600
		tuning.Step, tuning.ReadoutStep, tuning.ReadoutDecay, tuning.InputShrink = 0.042, 0.012, 0.16, 0.045
	case Normal:
		lanes, rounds = 4, 1200
	case Best:
		lanes, rounds = 8, 3000
	}
	return lanes * scale, int(float64(rounds) / math.Sqrt(float64(scale))), tuning
}
