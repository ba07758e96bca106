package kernel

import "math"

// Mix sets dst to a x + b y. Here and below, dst may be one of the operands.
func Mix(dst []float32, a float32, x []float32, b float32, y []float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	n := vectored(len(dst))
	if n > 0 {
		mixX86(&dst[0], &x[0], &y[0], n, a, b)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = float32(a*x[i]) + float32(b*y[i])
	}
}

// Add sets dst to x + y.
func Add(dst, x, y []float32) { Mix(dst, 1, x, 1, y) }

// Scale sets dst to a x.
func Scale(dst []float32, a float32, x []float32) { Mix(dst, a, x, 0, x) }

// Multiply sets dst to x times y, element by element.
func Multiply(dst, x, y []float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	n := vectored(len(dst))
	if n > 0 {
		multiplyX86(&dst[0], &x[0], &y[0], n)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = x[i] * y[i]
	}
}

// Coarsen sets dst to x rounded to bfloat16, which leaves the low 16 bits of each float zero.
func Coarsen(dst, x []float32) {
	x = x[:len(dst)]
	n := vectored(len(dst))
	if n > 0 {
		coarsenX86(&dst[0], &x[0], n)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = coarse(x[i])
	}
}

// AddCoarse sets dst to x + y, with both operands and the sum rounded to bfloat16.
func AddCoarse(dst, x, y []float32) {
	x, y = x[:len(dst)], y[:len(dst)]
	n := vectored(len(dst))
	if n > 0 {
		addCoarseX86(&dst[0], &x[0], &y[0], n)
	}
	for i := n; i < len(dst); i++ {
		dst[i] = coarse(coarse(x[i]) + coarse(y[i]))
	}
}

func coarse(x float32) float32 { return math.Float32frombits((math.Float32bits(x) + 0x8000) &^ 0xffff) }

// Moments says how much of a running mean and mean square each step keeps.
type Moments struct {
	MeanKeep, SquareKeep float32
	// Gain multiplies their ratio, to undo the pull of their zero start.
	Gain float32
}

// tiny keeps decayed moments from becoming denormal, and their ratio from being 0/0.
const tiny = 1e-26

// Normalise folds g into the running moments, and replaces it by mean / sqrt(square), within ±1.
func Normalise(g, mean, square []float32, m Moments) {
	mean, square = mean[:len(g)], square[:len(g)]
	meanTake, squareTake := 1-m.MeanKeep, 1-m.SquareKeep
	n := vectored(len(g))
	if n > 0 {
		normaliseX86(&g[0], &mean[0], &square[0], n, m.MeanKeep, meanTake, m.SquareKeep, squareTake, m.Gain, tiny)
	}
	for i := n; i < len(g); i++ {
		mean[i] = float32(m.MeanKeep*mean[i]) + float32(meanTake*g[i]) + tiny - tiny
		square[i] = float32(m.SquareKeep*square[i]) + float32(float32(g[i]*g[i])*squareTake) + tiny
		g[i] = min(max(mean[i]*m.Gain/float32(math.Sqrt(float64(square[i]))), -1), 1)
	}
}
