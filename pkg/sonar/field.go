package sonar

import "math"

// field gathers the energy that tubes of rays carry through each cell.
type field struct {
	columns [Ranges]column
	// blur is the standard deviation in metres of the narrowest beam: pi wavelengths, as in Bellhop.
	blur, perBlur float64
}

type column struct {
	floor  float64
	active int
	energy [Depths]float64 // per metre of depth
	// weight is one over the energy that the coarse fan gave, since an error in dB is a relative one.
	weight [Depths]float64
}

func newField(s *Scene) field {
	f := field{blur: min(math.Pi*1500/float64(s[Frequency]), DepthStep/2)}
	f.perBlur = 1 / f.blur
	for i := range f.columns {
		f.columns[i].floor, f.columns[i].active = s.FloorDepth(CellRange(i)), s.ActiveDepths(i)
	}
	return f
}

// addTube adds the energy launched between two rays, or takes it back if sign is -1.
func (f *field) addTube(a, b *path, sign float64) {
	if a.reach < b.reach {
		a, b = b, a
	}
	width := sign * math.Abs(b.angle-a.angle)
	for i := range b.reach {
		c, p, q := &f.columns[i], &a.crossings[i], &b.crossings[i]
		surface, floor := q.bounces.surface-p.bounces.surface, q.bounces.floor-p.bounces.floor
		switch {
		case surface == 0 && floor == 0:
			f.spread(c, p.depth, q.depth, width*(p.flux+q.flux)/2)
		case surface*surface == 1 && floor == 0:
			f.spreadFolded(c, p, q, 0, width)
		case surface == 0 && floor*floor == 1:
			f.spreadFolded(c, p, q, c.floor, width)
		default:
			f.spreadAlone(c, p, width/2)
			f.spreadAlone(c, q, width/2)
		}
	}
	for i := b.reach; i < a.reach; i++ {
		f.spreadAlone(&f.columns[i], &a.crossings[i], width/2)
	}
}

// spreadFolded handles a tube of which one edge has bounced off the wall and the other has yet to.
func (f *field) spreadFolded(c *column, p, q *crossing, wall, width float64) {
	toP, toQ := math.Abs(p.depth-wall)+hair, math.Abs(q.depth-wall)+hair
	width /= toP + toQ
	f.spread(c, p.depth, wall, width*toP*p.flux)
	f.spread(c, q.depth, wall, width*toQ*q.flux)
}

// spreadAlone handles a ray that has parted from its neighbour, so that nothing is known of the water between them.
func (f *field) spreadAlone(c *column, p *crossing, width float64) {
	f.spread(c, max(p.depth-DepthStep, 0), min(p.depth+DepthStep, c.floor), width*p.flux)
}

// hair is a length in metres that keeps a tube from having no width at a caustic.
const hair = 0.01

// spread shares energy evenly between two depths, and blurs the edges.
func (f *field) spread(c *column, z1, z2, energy float64) {
	middle, half := (z1+z2)/2, math.Abs(z1-z2)/2+hair
	reach := half + beamWindow*f.blur
	density := energy / (2 * half)
	last := min(int((middle+reach)*(1/DepthStep)+0.5), c.active)
	for k := max(int((middle-reach)*(1/DepthStep)+0.5), 0); k < last; k++ {
		offset := math.Abs(CellDepth(k) - middle)
		c.energy[k] += density * (normalTail((offset-half)*f.perBlur) - normalTail((offset+half)*f.perBlur))
	}
}

func (f *field) weighCells() {
	for i := range f.columns {
		c := &f.columns[i]
		inaudible := 1e-11 * CellRange(i)
		for k := range c.active {
			c.weight[k] = 1 / max(c.energy[k], inaudible)
		}
	}
}

// doubt is the share of its cell's energy that a tube might have misplaced, averaged over the columns.
// A tube whose edges stay close misplaces little.
func (f *field) doubt(a, b *path) float64 {
	if a.reach < b.reach {
		a, b = b, a
	}
	sum := 0.0
	for i := range b.reach {
		c, p, q := &f.columns[i], &a.crossings[i], &b.crossings[i]
		gap := math.Abs(p.depth - q.depth)
		if gap > DepthStep || p.bounces != q.bounces {
			gap = DepthStep
		}
		sum += gap * (c.share(p) + c.share(q))
	}
	for i := b.reach; i < a.reach; i++ {
		sum += DepthStep * f.columns[i].share(&a.crossings[i])
	}
	return sum * math.Abs(b.angle-a.angle) / (DepthStep * DepthStep * Ranges)
}

func (c *column) share(p *crossing) float64 {
	if k := uint(int(p.depth * (1 / DepthStep))); k < Depths {
		return p.flux * c.weight[k]
	}
	return 0
}

func (f *field) writeLoss(loss []float32, absorption float64) {
	for i := range f.columns {
		c, cells := &f.columns[i], loss[i*Depths:(i+1)*Depths]
		shared := math.Exp(-absorption*CellRange(i)) / CellRange(i)
		for k := range cells {
			switch intensity := c.energy[k] * shared; {
			case k >= c.active:
				cells[k] = float32(math.NaN())
			case intensity > 0:
				cells[k] = float32(min(-10*math.Log10(intensity), MaxLoss))
			default:
				cells[k] = MaxLoss
			}
		}
	}
}

const (
	// beamWindow is how many standard deviations a beam reaches.
	beamWindow = 4
	tailSteps  = 32
)

var tailTable = func() (t [2*beamWindow*tailSteps + 2]float64) {
	for i := range t {
		t[i] = math.Erfc((float64(i)/tailSteps-beamWindow)/math.Sqrt2) / 2
	}
	return t
}()

// normalTail is the chance that a standard normal number exceeds x, held level outside the beam's window.
func normalTail(x float64) float64 {
	if !(x < beamWindow) {
		return tailTable[2*beamWindow*tailSteps]
	}
	if x < -beamWindow {
		return tailTable[0]
	}
	x = (x + beamWindow) * tailSteps
	i := int(x)
	return tailTable[i] + (x-float64(i))*(tailTable[i+1]-tailTable[i])
}
