// Package kernel holds the arithmetic that training and prediction spend their time in.
//
// Each kernel has a portable twin, and every path gives the same bits: sums run in a fixed order,
// and products are either fused everywhere or rounded everywhere, by explicit float32 conversions.
package kernel

//go:generate go run -C _generate . -out ../x86_amd64.s -stubs ../x86_amd64.go -pkg kernel

import (
	"runtime"

	"golang.org/x/sys/cpu"
)

// Path names an instruction set that the kernels can run on.
type Path string

// The paths, slowest first.
const (
	Portable Path = "portable"
	NEON     Path = "neon"
	AVX2     Path = "avx2"
	AVX512   Path = "avx512"
)

var (
	current Path
	// These restate current for the hot paths. The assembly reads wide.
	neon, x86, wide bool
)

func init() {
	paths := Paths()
	Use(paths[len(paths)-1])
}

// Paths lists what this processor can run, slowest first.
func Paths() []Path {
	paths := []Path{Portable}
	if runtime.GOARCH == "arm64" {
		paths = append(paths, NEON)
	}
	if runtime.GOARCH == "amd64" && cpu.X86.HasAVX2 && cpu.X86.HasFMA {
		paths = append(paths, AVX2)
		if cpu.X86.HasAVX512F && cpu.X86.HasAVX512DQ {
			paths = append(paths, AVX512)
		}
	}
	return paths
}

// Current returns the path in use: the fastest, unless Use has changed it.
func Current() Path { return current }

// Use switches to one of Paths, for tests and benchmarks. No kernel may be running.
func Use(path Path) {
	current, neon, x86, wide = path, path == NEON, path == AVX2 || path == AVX512, path == AVX512
}

// vectored is how many of n elements the assembly takes. The portable loop does the rest.
func vectored(n int) int {
	if !x86 {
		return 0
	}
	return n &^ (Group - 1)
}

// Peak runs independent multiply-adds, with no memory traffic, and returns how many.
// It is the limit that products are measured against, and is zero off x86.
func Peak(steps int) int {
	if !x86 {
		return 0
	}
	peakX86(steps)
	if wide {
		return steps * 12 * 16
	}
	return steps * 12 * 8
}
