package bench

import (
	"math"

	"example.com/sounder/pkg/search"
)

// worthwhile is the least gain for which twice the workers are said to help.
const worthwhile = 1.15

// Cost is the model of one method's round. It is fitted to one worker on loopback, without overlap.
type Cost struct {
	Method search.Method `json:"method"`
	// ComputeSeconds is one thread's time for every lane, and SearchSeconds the coordinator's own.
	ComputeSeconds float64 `json:"compute_seconds"`
	SearchSeconds  float64 `json:"search_seconds"`
	// HandlingSeconds is what both ends spend on one worker's task and result, apart from the link.
	HandlingSeconds float64 `json:"handling_seconds"`
	// BytesOut and BytesIn are for each worker.
	BytesOut float64 `json:"bytes_out"`
	BytesIn  float64 `json:"bytes_in"`
	// Cores share the coordinator's half of the handling.
	Cores int `json:"cores"`
}

// Network is what a prediction is for. Every worker shares the coordinator's link.
type Network struct {
	Gbits      float64 `json:"gbits"`
	RTTSeconds float64 `json:"rtt_seconds"`
	// Threads is how many each worker has.
	Threads int `json:"threads"`
}

// Limit names what takes most of a round.
type Limit string

// The limits. Lanes is compute that more workers cannot share.
const (
	Compute     Limit = "compute"
	Lanes       Limit = "lanes"
	Link        Limit = "link"
	Latency     Limit = "latency"
	Coordinator Limit = "coordinator"
)

// Prediction is the model's answer for one number of workers.
type Prediction struct {
	Workers      int     `json:"workers"`
	RoundSeconds float64 `json:"round_seconds"`
	// Seconds is for the whole fit, with the moving of its data. The model is the same at any size.
	Seconds float64 `json:"seconds"`
	Limit   Limit   `json:"limit"`
}

// Forecast holds the predictions for one method and network.
type Forecast struct {
	Method search.Method `json:"method"`
	Network
	Predictions []Prediction `json:"predictions"`
	// Enough is the number of workers past which more would not help, and Because says why.
	Enough  int   `json:"enough"`
	Because Limit `json:"because"`
}

func (c Cost) predict(w *Workload, net Network, workers int) Prediction {
	n, perByte := float64(min(workers, w.Lanes)), 8/(net.Gbits*1e9)
	compute := c.ComputeSeconds * math.Ceil(float64(w.Lanes)/n/float64(net.Threads)) / float64(w.Lanes)
	out, in := c.BytesOut*perByte, c.BytesIn*perByte
	handling := (n - 1) * c.HandlingSeconds / 2 / float64(c.Cores)
	// Tasks share the link and so arrive together, which makes the results leave together.
	link := n * (out + in)
	round := c.SearchSeconds + c.HandlingSeconds + net.RTTSeconds + max(link, handling) + compute
	if w.Overlap {
		// Two rounds are in flight, so each takes half as long, unless one stage is slower than that.
		round = max(round/2, compute+c.HandlingSeconds/4, n*max(out, in), c.SearchSeconds+handling)
	}
	p := Prediction{Workers: workers, RoundSeconds: round, Seconds: round*float64(w.Rounds) + float64(w.DataBytes)*perByte}
	switch own := c.SearchSeconds + c.HandlingSeconds + handling; max(compute, link, own, net.RTTSeconds) {
	case compute:
		if p.Limit = Compute; workers*net.Threads >= w.Lanes {
			p.Limit = Lanes
		}
	case link:
		p.Limit = Link
	case own:
		p.Limit = Coordinator
	default:
		p.Limit = Latency
	}
	return p
}

func (c Cost) forecast(w *Workload, net Network, sizes []int) Forecast {
	f := Forecast{Method: c.Method, Network: net, Enough: 1}
	for _, workers := range sizes {
		f.Predictions = append(f.Predictions, c.predict(w, net, workers))
	}
	for c.predict(w, net, f.Enough).Seconds > worthwhile*c.predict(w, net, 2*f.Enough).Seconds {
		f.Enough *= 2
	}
	// Compute may still be the largest part when halving it no longer shows.
	for more := 2 * f.Enough; f.Because == "" || f.Because == Compute; more *= 2 {
		f.Because = c.predict(w, net, more).Limit
	}
	return f
}
