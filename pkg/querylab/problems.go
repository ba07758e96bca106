package querylab

import "math"

// Problems are kinds of region and of surface that the circle says nothing about.
var Problems = []*Problem{
	{Name: "two regions", Inputs: 2, Classes: true, Budget: 150, Truth: func(x []float64) float64 {
		return class(math.Hypot(x[0]+0.8, x[1]+0.7) < 0.85 || math.Hypot(x[0]-1.2, (x[1]-1)/1.3) < 0.45)
	}},
	{Name: "thin band", Inputs: 2, Classes: true, Budget: 150, Truth: func(x []float64) float64 {
		return class(math.Abs(x[0]-0.7*math.Sin(1.2*x[1])-0.3) < 0.2)
	}},
	{Name: "five inputs", Inputs: 5, Classes: true, Budget: 300, Truth: func(x []float64) float64 {
		return class(square(x[0]-1)+square(x[1]+0.5*x[2])+0.5*square(x[3])+2*x[4] < 3.5)
	}},
	{Name: "three classes", Inputs: 2, Classes: true, Budget: 150, Truth: func(x []float64) float64 {
		if square(x[0]-0.5)+2*square(x[1]-0.3) < 1 {
			return 2
		}
		return class(x[1] > 0.3*square(x[0])-0.6)
	}},
	{Name: "resonance", Inputs: 2, Budget: 120, Truth: func(x []float64) float64 {
		frequency, damping := 1+x[0]/2, 0.25+x[1]/20
		return 1 / math.Hypot(1-square(frequency), damping*frequency)
	}},
	{Name: "front", Inputs: 3, Budget: 150, Truth: func(x []float64) float64 {
		return math.Tanh(5*(x[0]+0.3*square(x[1])-0.5*x[2]-0.5)) + 0.1*x[1]
	}},
	// Branin's function is smooth everywhere, so choosing has little to gain.
	{Name: "smooth", Inputs: 2, Budget: 80, Truth: func(x []float64) float64 {
		a, b := 2.5+3.75*x[0], 7.5+3.75*x[1]
		return square(b-5.1*square(a/(2*math.Pi))+5*a/math.Pi-6) + 10*(1-1/(8*math.Pi))*math.Cos(a) + 10
	}},
}
