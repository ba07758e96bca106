package sonar

import (
	"example.com/sounder/pkg/dataset"
	"example.com/sounder/pkg/figure"
)

// Grid draws maps in kilometres and metres, over their sea floor.
func Grid() figure.Grid {
	const km, near, far = 1000, RangeStep / 2, MaxRange + RangeStep/2
	return figure.Grid{
		X: figure.Span{Label: "range (km)", Low: near / km, High: far / km}, Y: figure.Span{Label: "depth (m)", High: Depths * DepthStep},
		Rows: Depths, Quantity: "loss (dB)", Miss: "absolute error (dB)",
		Ground: func(x []float32) (floor figure.Series) {
			for _, distance := range []float64{near, min(max(float64(x[MiddleRange]), near), far), MaxRange, far} {
				floor.Add(distance/km, (*Scene)(x).FloorDepth(distance))
			}
			return floor
		},
	}
}

// Recognise reports whether patterns are scenes and their maps: they Fit, and each map ends at its scene's floor.
func Recognise(set *dataset.Set) bool {
	if !Fits(set.Columns) {
		return false
	}
	for row := range set.Len() {
		scene := (*Scene)(set.X.Row(row))
		if scene.Validate() != nil {
			return false
		}
		for cell, loss := range set.Y.Row(row) {
			if loss == loss && cell%Depths >= scene.ActiveDepths(cell/Depths) {
				return false
			}
		}
	}
	return true
}
