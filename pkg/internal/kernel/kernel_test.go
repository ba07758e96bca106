package kernel

import (
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func random(rng *rand.Rand, n int) []float32 {
	values := make([]float32, n)
	for i := range values {
		values[i] = float32(rng.NormFloat64())
	}
	return values
}

// guarded returns a random matrix with spare cells after each row, which no kernel may change.
func guarded(rng *rand.Rand, rows, cols int) Matrix {
	stride := Pad(cols) + Group
	return Matrix{random(rng, (rows+1)*stride), rows, cols, stride}
}

// onEveryPath gives run the same random numbers on each path, and requires the same bits back.
func onEveryPath(t *testing.T, name string, run func(rng *rand.Rand) []float32) {
	t.Helper()
	defer Use(Current())
	var want []float32
	for _, path := range Paths() {
		Use(path)
		got := run(rand.New(rand.NewPCG(1, 2)))
		if want == nil {
			want = got
		}
		for i := range got {
			if math.Float32bits(got[i]) != math.Float32bits(want[i]) {
				t.Fatalf("%s: element %d is %v on %s and %v on the portable path", name, i, got[i], path, want[i])
			}
		}
	}
}

func near(t *testing.T, name string, got float32, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(float64(got)-want) <= tolerance) {
		t.Fatalf("%s on %s: got %v, want %v", name, Current(), got, want)
	}
}

func TestProductsAtEverySize(t *testing.T) {
	for rows := 1; rows <= 15; rows++ {
		for _, cols := range []int{1, 16, 17, 48, 64, 65, 100} {
			for _, depth := range []int{0, 1, 7, maxDepth + 3} {
				name := fmt.Sprintf("%dx%dx%d", rows, depth, cols)
				onEveryPath(t, name, func(rng *rand.Rand) []float32 {
					a, b, c := guarded(rng, depth, rows), guarded(rng, depth, cols), guarded(rng, rows, cols)
					start, bias := guarded(rng, rows, cols), guarded(rng, rows, 8)
					Fused(c, a.T(), b, &Fusion{Start: start.AsStart(), Bias: bias.Plain(), Then: Tanh})
					for i := range rows {
						for j, got := range c.Row(i) {
							want := float64(start.Row(i)[j]) + float64(bias.Row(i)[j/Group])
							for k := range depth {
								want += float64(a.Row(k)[i]) * float64(b.Row(k)[j])
							}
							near(t, name, got, math.Tanh(want), 2e-5)
						}
					}
					plain := guarded(rng, rows, cols)
					Product(plain, a.T(), b)
					AddProduct(plain, a.T(), b)
					return append(c.Data, plain.Data...)
				})
			}
		}
	}
}

func TestActivations(t *testing.T) {
	sigmoid := func(u float64) float64 { return 1 / (1 + math.Exp(-u)) }
	for activation, exact := range map[*Activation]func(float64) float64{
		Sigmoid: sigmoid, Tanh: math.Tanh,
		SiLU: func(u float64) float64 { return u * sigmoid(u) },
		ReLU: func(u float64) float64 { return max(u, 0) },
	} {
		for cols := Group; cols <= 9*Group; cols += Group {
			onEveryPath(t, "activation", func(rng *rand.Rand) []float32 {
				m := guarded(rng, 9, cols)
				Scale(m.Row(1), 10, m.Row(1))
				copy(m.Data, []float32{0, 1e-30, 100, -100, 1e6, -1e6})
				before := Matrix{slices.Clone(m.Data), m.Rows, m.Cols, m.Stride}
				activation.Apply(m)
				for i := range m.Rows {
					for j, u := range before.Row(i) {
						near(t, "activation", m.Row(i)[j], exact(float64(u)), 3e-7*max(1, math.Abs(float64(u))))
					}
				}
				poisoned := NewMatrix(1, Group)
				poisoned.Data[3] = float32(math.NaN())
				if activation.Apply(poisoned); !math.IsNaN(float64(poisoned.Data[3])) {
					t.Fatalf("NaN became %v on %s", poisoned.Data[3], Current())
				}
				return m.Data
			})
		}
	}
}

func TestElementwiseAtEveryLength(t *testing.T) {
	for n := range 70 {
		onEveryPath(t, fmt.Sprint("length ", n), func(rng *rand.Rand) []float32 {
			x, y, out := random(rng, n), random(rng, n), guarded(rng, 8, n)
			Mix(out.Row(0), 0.3, x, -1.7, y)
			Multiply(out.Row(1), x, y)
			Coarsen(out.Row(2), x)
			AddCoarse(out.Row(3), x, y)
			Noise(out.Row(4), 0xfeedfacecafe)
			copy(out.Row(5), x)
			copy(out.Row(6), y)
			Multiply(out.Row(7), y, y)
			Normalise(out.Row(5), out.Row(6), out.Row(7), Moments{0.9, 0.95, 1.2})
			for i := range n {
				a, b := float64(x[i]), float64(y[i])
				near(t, "mix", out.Row(0)[i], 0.3*a-1.7*b, 1e-6)
				near(t, "multiply", out.Row(1)[i], a*b, 1e-6)
				near(t, "coarsen", out.Row(2)[i], a, math.Abs(a)/256)
				near(t, "coarse sum", out.Row(3)[i], a+b, (math.Abs(a)+math.Abs(b))/127)
				near(t, "normalise", out.Row(5)[i], min(max(1.2*(0.9*b+0.1*a)/math.Sqrt(0.95*b*b+0.05*a*a), -1), 1), 1e-6)
				if math.Float32bits(out.Row(3)[i])<<16 != 0 {
					t.Fatalf("coarse sum %v does not fit in 16 bits", out.Row(3)[i])
				}
			}
			return out.Data
		})
	}
}

func TestTranspose(t *testing.T) {
	for rows := 1; rows < 35; rows++ {
		for _, cols := range []int{1, 4, 7, 16, 51} {
			onEveryPath(t, "transpose", func(rng *rand.Rand) []float32 {
				src, dst := guarded(rng, rows, cols), guarded(rng, cols, rows)
				Transpose(dst, src)
				for j := range cols {
					for i, got := range dst.Padded(j) {
						want := float32(0)
						if i < rows {
							want = src.Row(i)[j]
						}
						near(t, "transpose", got, float64(want), 0)
					}
				}
				return dst.Data
			})
		}
	}
}

func TestColumnSums(t *testing.T) {
	for rows := 1; rows < 8; rows++ {
		onEveryPath(t, "columns", func(rng *rand.Rand) []float32 {
			out, up, down := guarded(rng, rows, Group), guarded(rng, rows, Group), guarded(rng, rows, Group)
			targets, weights := random(rng, rows*Group), PerColumn(random(rng, Group))
			for i := 0; i < len(targets); i += 3 {
				targets[i] = float32(math.NaN())
			}
			var want [3][Group]float64
			for i := range rows {
				for j, w := range weights {
					o, u, d, target := out.Row(i)[j], up.Row(i)[j], down.Row(i)[j], targets[i*Group+j]
					want[0][j] += float64((o - u) * d)
					if miss := (u+d)/2 - target; !math.IsNaN(float64(target)) {
						want[1][j] += float64(w * (o - target) * (o - target))
						want[2][j] += float64(w * (miss*miss + 4*(u-d)*(u-d)))
					}
				}
			}
			var got [3]PerColumn
			Response(&got[0], out, up, down)
			Residual(out, targets, &weights, &got[1])
			PairResidual(up, down, 2, targets, &weights, &got[2])
			for k := range got {
				for j := range Group {
					near(t, fmt.Sprint("sum ", k), got[k][j], want[k][j], 1e-4)
				}
			}
			near(t, "a don't-care residual", out.Data[0], 0, 0)
			return slices.Concat(out.Data, up.Data, down.Data, got[0][:], got[1][:], got[2][:])
		})
	}
}

func TestNoiseIsStandardAndUncorrelated(t *testing.T) {
	draw := func(key uint64) []float64 {
		narrow, broad := make([]float32, 1<<16), make([]float64, 1<<16)
		Noise(narrow, key)
		for i, v := range narrow {
			broad[i] = float64(v)
		}
		return broad
	}
	x, y := draw(7), draw(7|1<<40)
	mean, variance := stat.MeanVariance(x, nil)
	near(t, "mean", float32(mean), 0, 0.015)
	near(t, "variance", float32(variance), 1, 0.02)
	near(t, "correlation of neighbours", float32(stat.Correlation(x[1:], x[:len(x)-1], nil)), 0, 0.015)
	near(t, "correlation of keys", float32(stat.Correlation(x, y, nil)), 0, 0.015)
}

func TestFMARoundsOnce(t *testing.T) {
	cases := [][3]float32{{1 + 0x1p-12, 1 + 0x1p-12, 0x1p-60}, {1 + 0x1p-12, -1 - 0x1p-12, -0x1p-60}, {1 + 0x1p-12, 1 + 0x1p-12, -0x1p-60}}
	rng := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		cases = append(cases, [3]float32(random(rng, 3)))
	}
	exact := func(v float32) *big.Float { return big.NewFloat(float64(v)).SetPrec(200) }
	for _, c := range cases {
		product := exact(c[0])
		want, _ := product.Add(product.Mul(product, exact(c[1])), exact(c[2])).Float32()
		near(t, fmt.Sprint("fma", c), fma(c[0], c[1], c[2]), float64(want), 0)
	}
}

func TestExpAndLog(t *testing.T) {
	for x := -690.; x < 690; x += 0.37 {
		if got := Exp(x) / math.Exp(x); math.Abs(got-1) > 1e-10 {
			t.Fatalf("Exp(%v) is %v times the true value", x, got)
		}
		if got := Log(math.Exp(x)); math.Abs(got-x) > 1e-10 {
			t.Fatalf("Log(exp(%v)) = %v", x, got)
		}
	}
}
