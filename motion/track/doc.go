// Package track follows improved dense trajectories (Wang and Schmid, 2013) through a video.
//
// [Analyse] turns each pair of frames into a [Step], in any order and on any thread.
// A [Tracker] takes the steps in order, and gives the descriptor of each trajectory that ends.
package track

import "actionrec/motion"

const (
	// Length is the number of steps in a trajectory.
	Length = 15
	// seedSpacing is the side of the cells that each hold at most one new trajectory, in pixels.
	seedSpacing = 5

	// A descriptor covers a volume of 2x2 cells by 3 stretches of time.
	cellSide, cellsAcross, stretches = 16, 2, 3
	volumeSide                       = cellSide * cellsAcross
	// snap is the grid that volumes start on, in pixels.
	snap = 4
)

// A histogram is one kind's place in a cell's bins.
type histogram struct{ first, bins int }

const directions = motion.Directions

var (
	hog  = histogram{0, directions}
	hof  = histogram{directions, directions + 1}
	mbhX = histogram{2*directions + 1, directions}
	mbhY = histogram{3*directions + 1, directions}

	histograms = [...]histogram{hog, hof, mbhX, mbhY}
)

const (
	cellBins         = 4*directions + 1
	descriptorLength = 2*Length + cellBins*cellsAcross*cellsAcross*stretches
)

// Layout returns the lengths of a descriptor's parts: trajectory, HOG, HOF, MBHx and MBHy.
func Layout() []int {
	lengths := []int{2 * Length}
	for _, h := range histograms {
		lengths = append(lengths, h.bins*cellsAcross*cellsAcross*stretches)
	}
	return lengths
}
