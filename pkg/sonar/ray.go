package sonar

import "math"

const (
	// deepGradient continues the profile below its last depth, as pressure alone would, in 1/s.
	deepGradient = 0.017
	// faintest is the share of its energy at which a ray is dropped.
	faintest = 1e-8
	// steepestCos drops the rays that a slope has stood upright or turned back.
	steepestCos = 0.05
	// maxArcs ends a ray that rattles in a sliver of water or along a sound-speed minimum.
	maxArcs = 20000
)

// layer is a slab of water in which sound speed is linear in depth, so that a ray is a circular arc.
type layer struct {
	top, bottom           float64
	topSpeed, bottomSpeed float64
	gradient              float64
}

func (l *layer) speedAt(depth float64) float64 { return l.topSpeed + l.gradient*(depth-l.top) }

// slope is a straight stretch of floor, whose depth is atZero + rise*range up to range end.
type slope struct {
	atZero, rise, end float64
	sin, cos          float64
}

func newSlope(from, to, fromDepth, toDepth float64) slope {
	rise := (toDepth - fromDepth) / (to - from)
	cos := 1 / math.Hypot(1, rise)
	return slope{fromDepth - rise*from, rise, to, rise * cos, cos}
}

// sea is a scene as a ray meets it.
type sea struct {
	layers      [len(profileDepths)]layer
	slopes      [2]slope
	surface     surface
	sediment    sediment
	absorption  float64 // nepers of energy per metre
	sourceDepth float64
	sourceLayer int
	sourceSpeed float64
}

func newSea(s *Scene) sea {
	kHz, bend := float64(s[Frequency])/1000, float64(s[MiddleRange])
	w := sea{
		slopes: [2]slope{
			newSlope(0, bend, float64(s[FloorNear]), float64(s[FloorMiddle])),
			newSlope(bend, MaxRange, float64(s[FloorMiddle]), float64(s[FloorFar])),
		},
		surface:     newSurface(float64(s[WindSpeed]), kHz),
		sediment:    newSediment(float64(s[GrainSize])),
		absorption:  nepersPerDB * volumeAbsorption(kHz),
		sourceDepth: float64(s[SourceDepth]),
	}
	for i, top := range profileDepths {
		l := &w.layers[i]
		l.top, l.topSpeed = top, float64(s[SoundSpeed+i])
		if i+1 < len(profileDepths) {
			l.bottom, l.bottomSpeed = profileDepths[i+1], float64(s[SoundSpeed+i+1])
		} else {
			l.bottom = top + float64(max(s[FloorNear], s[FloorMiddle], s[FloorFar]))
			l.bottomSpeed = l.topSpeed + deepGradient*(l.bottom-top)
		}
		l.gradient = (l.bottomSpeed - l.topSpeed) / (l.bottom - top)
		if top < w.sourceDepth {
			w.sourceLayer = i
		}
	}
	w.sourceSpeed = w.layers[w.sourceLayer].speedAt(w.sourceDepth)
	return w
}

// crossing is a ray as it passes a column of the map.
type crossing struct {
	depth float64
	// flux is the ray's energy per radian of launch angle, as it falls on a vertical line,
	// before the cylindrical spreading and absorption that all rays of the column share.
	flux    float64
	bounces bounces
}

type bounces struct{ surface, floor int32 }

// path is a ray's crossings of the first reach columns.
type path struct {
	angle     float64
	reach     int
	crossings [Ranges]crossing
}

// ray is a point on a path. Its angle is from the horizontal, and positive downwards.
type ray struct {
	r, z, sin, cos float64
	// snell is cos/speed, which only a sloping floor changes.
	snell   float64
	flux    float64
	layer   int
	bounces bounces
}

// trace follows the ray launched at angle, one arc at a time.
func (w *sea) trace(angle float64, p *path) {
	sin, cos := math.Sincos(angle)
	y := ray{z: w.sourceDepth, sin: sin, cos: cos, snell: cos / w.sourceSpeed, flux: 1, layer: w.sourceLayer}
	p.angle, p.reach = angle, 0
	floor := &w.slopes[0]
	for range maxArcs {
		l := &w.layers[y.layer]
		curvature := l.gradient * y.snell
		run, sin, cos, down := y.leave(l, curvature)
		toFloor, toBend := y.runToFloor(floor, l, curvature, run), floor.end-y.r
		switch {
		case toBend <= min(run, toFloor):
			w.advance(&y, p, curvature, toBend)
			if floor == &w.slopes[1] {
				return
			}
			floor = &w.slopes[1]
		case toFloor <= run:
			w.advance(&y, p, curvature, toFloor)
			w.bounceOffFloor(&y, floor)
		default:
			y.record(p, curvature, y.r+run)
			w.absorb(&y, run, cos)
			y.r, y.sin, y.cos = y.r+run, sin, cos
			w.changeLayer(&y, down)
		}
		if !(y.flux > faintest && y.cos > steepestCos) {
			return
		}
	}
}

// leave finds the range that the ray covers before it leaves the layer, its direction then,
// and whether it leaves by the bottom.
func (y *ray) leave(l *layer, curvature float64) (run, sin, cos float64, down bool) {
	down = y.sin > 0
	edge, ahead, behind := l.top, l.topSpeed, l.bottomSpeed
	if down {
		edge, ahead, behind = l.bottom, behind, ahead
	}
	if cos = y.snell * ahead; cos < 1 {
		sin = math.Copysign(math.Sqrt(1-cos*cos), y.sin)
		return (edge - y.z) * (y.cos + cos) / (y.sin + sin), sin, cos, down
	}
	// The ray turns before the edge ahead. Along an arc, the sine is linear in range.
	cos = min(y.snell*behind, 1)
	sin = math.Copysign(math.Sqrt(1-cos*cos), -y.sin)
	return math.Abs((y.sin - sin) / curvature), sin, cos, !down
}

// runToFloor is the range to where the ray's circle meets the floor, or infinity if that cannot be within limit.
func (y *ray) runToFloor(floor *slope, l *layer, curvature, limit float64) float64 {
	depth := floor.atZero + floor.rise*y.r
	if depth > l.bottom && depth+floor.rise*limit > l.bottom {
		return math.Inf(1)
	}
	height := max(depth-y.z, 0)
	a := curvature / 2 * (1 + floor.rise*floor.rise)
	b := (curvature*height+y.cos)*floor.rise - y.sin
	c := (curvature/2*height + y.cos) * height
	switch discriminant := b*b - 4*a*c; {
	case discriminant < 0 || c < 0:
	case b < 0:
		return 2 * c / (math.Sqrt(discriminant) - b)
	case a < 0:
		return (math.Sqrt(discriminant) + b) / (-2 * a)
	}
	return math.Inf(1)
}

// after returns the depth and direction that the ray has when it has gone run further along its arc.
func (y *ray) after(curvature, run float64) (z, sin, cos float64) {
	sin = y.sin - curvature*run
	cos = math.Sqrt(1 - sin*sin)
	return y.z + run*(y.sin+sin)/(y.cos+cos), sin, cos
}

// record notes the columns that the arc crosses up to range end.
func (y *ray) record(p *path, curvature, end float64) {
	for ; p.reach < Ranges && CellRange(p.reach) <= end+1e-6; p.reach++ {
		z, _, _ := y.after(curvature, CellRange(p.reach)-y.r)
		p.crossings[p.reach] = crossing{z, y.flux, y.bounces}
	}
}

// advance moves the ray to a point inside its layer.
func (w *sea) advance(y *ray, p *path, curvature, run float64) {
	y.record(p, curvature, y.r+run)
	z, sin, cos := y.after(curvature, run)
	w.absorb(y, run, cos)
	y.r, y.z, y.sin, y.cos = y.r+run, z, sin, cos
}

// absorb charges for the length by which an arc exceeds its run. That loss is slight, so first order will do.
func (w *sea) absorb(y *ray, run, endCos float64) {
	cos := (y.cos + endCos) / 2
	y.flux *= cos / (cos + w.absorption*run*(1-cos))
}

func (w *sea) changeLayer(y *ray, down bool) {
	switch l := &w.layers[y.layer]; {
	case down:
		y.z, y.layer = l.bottom, min(y.layer+1, len(w.layers)-1)
	case y.layer > 0:
		y.z, y.layer = l.top, y.layer-1
	default:
		y.z, y.sin = 0, -y.sin
		y.flux *= w.surface.reflected(y.sin)
		y.bounces.surface++
	}
}

func (w *sea) bounceOffFloor(y *ray, floor *slope) {
	grazing := y.sin*floor.cos - y.cos*floor.sin
	speed := w.layers[y.layer].speedAt(y.z)
	cos := y.cos + 2*grazing*floor.sin
	y.flux *= w.sediment.reflected(grazing, speed) * y.cos / cos
	y.sin, y.cos, y.snell = y.sin-2*grazing*floor.cos, cos, cos/speed
	y.bounces.floor++
}
