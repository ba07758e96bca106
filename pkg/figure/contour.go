package figure

// Contour returns the Segments along which a field is zero. values[i*len(ys)+j] is the field at xs[i], ys[j].
func Contour(xs, ys, values []float64) Series {
	line := Series{Style: Segments}
	for i := range len(xs) - 1 {
		for j := range len(ys) - 1 {
			var crossings Series
			ring := [...][2]int{{i, j}, {i + 1, j}, {i + 1, j + 1}, {i, j + 1}, {i, j}}
			for side, from := range ring[:4] {
				to := ring[side+1]
				a, b := values[from[0]*len(ys)+from[1]], values[to[0]*len(ys)+to[1]]
				if a > 0 && b <= 0 || a <= 0 && b > 0 {
					share := a / (a - b)
					crossings.Add(xs[from[0]]+share*(xs[to[0]]-xs[from[0]]), ys[from[1]]+share*(ys[to[1]]-ys[from[1]]))
				}
			}
			// A corner that is NaN can leave a crossing with no partner.
			paired := len(crossings.X) &^ 1
			line.X, line.Y = append(line.X, crossings.X[:paired]...), append(line.Y, crossings.Y[:paired]...)
		}
	}
	return line
}
