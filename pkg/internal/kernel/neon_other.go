//go:build !arm64

package kernel

func (*panel) runNEON() { panic("not an arm64 processor") }

func (*Activation) applyNEON([]float32) { panic("not an arm64 processor") }
