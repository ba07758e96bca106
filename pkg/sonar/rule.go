package sonar

import "example.com/sounder/pkg/active"

// FloorRule is the don't-care input of a map: cells below the sea floor are inactive.
func FloorRule() *active.Rule {
	floor := &active.Profile{Knots: []active.Knot{
		{Height: active.Input(FloorNear)},
		{At: active.Input(MiddleRange), Height: active.Input(FloorMiddle)},
		{At: active.Term{Constant: MaxRange}, Height: active.Input(FloorFar)},
	}}
	for i := range Ranges {
		floor.Stations = append(floor.Stations, CellRange(i))
	}
	for k := range Depths {
		floor.Levels = append(floor.Levels, CellDepth(k))
	}
	return &active.Rule{Profile: floor}
}

var floorProfile = FloorRule().Profile

// FloorDepth is the depth of the sea at a distance from the sonar.
func (s *Scene) FloorDepth(distance float64) float64 { return floorProfile.Height(s[:], distance) }

// ActiveDepths counts the cells of column i that are not below the floor.
func (s *Scene) ActiveDepths(i int) int {
	return int(min(s.FloorDepth(CellRange(i))/DepthStep+0.5, Depths))
}
