package kernel

const (
	// Panel is the number of columns that a product finishes at a time.
	Panel = 4 * Group
	// maxDepth keeps the part of the right operand in use near the first-level cache.
	maxDepth = 128
)

// Fusion is the work that Fused does round a product.
type Fusion struct {
	// Start, if set, gives the first value of each sum. Its Col is the step from one group of
	// columns to the next: Group for a matrix, or 0 to repeat the first group.
	Start Scalars
	// Bias, if set, is added next: one float for each row and group of columns.
	Bias Scalars
	// Then, if set, is applied to each panel of sums while it is still in cache.
	Then *Activation
}

// AsStart offers m as a Fusion's Start.
func (m Matrix) AsStart() Scalars { return Scalars{m.Data, m.Stride, Group} }

// Product sets c to a b. The sizes are those of c, and the rows of b.
func Product(c Matrix, a Scalars, b Matrix) { Fused(c, a, b, &Fusion{}) }

// AddProduct adds a b to c.
func AddProduct(c Matrix, a Scalars, b Matrix) { Fused(c, a, b, &Fusion{Start: c.AsStart()}) }

// Fused sets c to f.Then(f.Start + f.Bias + a b). With no rows in b there is no product.
func Fused(c Matrix, a Scalars, b Matrix, f *Fusion) {
	if c.Rows == 0 {
		return
	}
	if tally != nil {
		*tally += c.Rows * c.Cols * b.Rows
	}
	// Copying whole structs that have just been written stalls for as long as a small product takes.
	var p panel
	p.c.Rows, p.c.Stride, p.b.Stride = c.Rows, c.Stride, b.Stride
	for col := 0; col < c.Cols; col += Panel {
		p.c.Data, p.c.Cols = c.Data[col:], min(Panel, Pad(c.Cols)-col)
		p.a.set(a.Data, 0, a.Row, a.Col)
		p.start.set(f.Start.Data, col/Group, f.Start.Row, f.Start.Col)
		p.bias.set(f.Bias.Data, col/Group, f.Bias.Row, f.Bias.Col)
		for done := 0; ; {
			if b.Rows > 0 {
				p.b.Data, p.b.Rows, p.b.Cols = b.Data[done*b.Stride+col:], min(maxDepth, b.Rows-done), p.c.Cols
			}
			p.run()
			if done += maxDepth; done >= b.Rows {
				break
			}
			p.a.Data, p.start, p.bias = a.Data[done*a.Col:], p.c.AsStart(), Scalars{}
		}
		if f.Then != nil {
			f.Then.Apply(p.c)
		}
	}
}

// tally is set only during Count.
var tally *int

// Count returns the multiply-adds of the products that run makes. No other kernel may be running.
func Count(run func()) (multiplyAdds int) {
	tally = &multiplyAdds
	defer func() { tally = nil }()
	run()
	return multiplyAdds
}

// panel is a product of whole groups, at most Panel wide.
type panel struct {
	c, b           Matrix
	a, start, bias Scalars
}

func (p *panel) run() {
	switch {
	case x86:
		p.runX86()
	case neon:
		p.runNEON()
	default:
		p.portable()
	}
}

func (p *panel) runX86() {
	groups := p.c.Cols / Group
	step := 1
	if wide {
		step = groups
	}
	for g := 0; g < groups; g += step {
		c, a, b, start, bias := p.addresses(g, step)
		productX86(c, a, b, start, bias, p.c.Rows, p.b.Rows, step,
			p.c.Stride, p.a.Row, p.a.Col, p.b.Stride, p.start.Row, p.start.Col, p.bias.Row, p.bias.Col)
	}
}

// addresses locates each operand of count groups, or nil for one that is not in use.
func (p *panel) addresses(group, count int) (c, a, b, start, bias *float32) {
	lastRow, lastCol := p.c.Rows-1, count*Group-1
	c = reach(p.c.Data, group*Group, lastRow*p.c.Stride+lastCol)
	if p.b.Rows > 0 {
		a = reach(p.a.Data, 0, lastRow*p.a.Row+(p.b.Rows-1)*p.a.Col)
		b = reach(p.b.Data, group*Group, (p.b.Rows-1)*p.b.Stride+lastCol)
	}
	if p.start.Data != nil {
		start = reach(p.start.Data, group*p.start.Col, lastRow*p.start.Row+(count-1)*p.start.Col+Group-1)
	}
	if p.bias.Data != nil {
		bias = reach(p.bias.Data, group*p.bias.Col, lastRow*p.bias.Row+(count-1)*p.bias.Col)
	}
	return c, a, b, start, bias
}

func (p *panel) portable() {
	for i := range p.c.Rows {
		sums := p.c.Row(i)
		for j := range sums {
			var sum float32
			if p.start.Data != nil {
				sum = p.start.Data[i*p.start.Row+j/Group*p.start.Col+j%Group]
			}
			if p.bias.Data != nil {
				sum += p.bias.Data[i*p.bias.Row+j/Group*p.bias.Col]
			}
			sums[j] = sum
		}
		for k := range p.b.Rows {
			factor := p.a.Data[i*p.a.Row+k*p.a.Col]
			for j, v := range p.b.Row(k) {
				sums[j] = fma(factor, v, sums[j])
			}
		}
	}
}

// set makes s the part of an operand that begins so many steps of col into data, which may be nil.
func (s *Scalars) set(data []float32, steps, row, col int) {
	if data != nil {
		data = data[steps*col:]
	}
	s.Data, s.Row, s.Col = data, row, col
}
