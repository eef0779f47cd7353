package track

import (
	"image"
	"math"
	"math/rand/v2"
	"slices"

	"gocv.io/x/gocv"

	"actionrec/flow"
	"actionrec/internal/vec"
	"actionrec/motion"
)

// A Step is all that tracking needs of one pair of frames.
type Step struct {
	// Points follow the raw flow, and are described by the flow with the camera's motion taken out.
	raw, steadied *flow.Field
	levels        []level
}

// A level is the first frame at one scale.
type level struct {
	scale float32 // pixels of the frame to one of the level
	seeds []seed
	// cells has, at each point of a grid of snap pixels, the histograms of the cell that starts there.
	cells *motion.Grid
}

// A seed is a point where a trajectory may start.
type seed struct {
	point
	strength float32
}

// Analyse works on two frames of one size, with a function that solves flow.
func Analyse(solve func(...flow.Job) error, from, to *Frame) (*Step, error) {
	size := from.Rect.Size()
	s := &Step{raw: flow.NewField(size.X, size.Y)}
	if err := solve(flow.Job{Field: s.raw, From: from.Gray, To: to.Gray}); err != nil {
		return nil, err
	}

	var planes [3]gocv.Mat // brightness, and the two components of the steadied flow
	for i := range planes {
		planes[i] = gocv.NewMatWithSize(size.Y, size.X, gocv.MatTypeCV32F)
	}
	defer func() { closeAll(&planes[0], &planes[1], &planes[2]) }()
	for i, brightness := 0, floatsOf(planes[0]); i < len(brightness); i++ {
		brightness[i] = float32(from.Pix[i])
	}
	seeds := findSeeds(floatsOf(planes[0]), size)
	warped, err := steady(from, to, s.raw, scattered(seeds))
	if err != nil {
		return nil, err
	}
	if s.steadied = s.raw; warped != nil {
		s.steadied = flow.NewField(size.X, size.Y)
		if err := solve(flow.Job{Field: s.steadied, From: from.Gray, To: warped}); err != nil {
			return nil, err
		}
	}
	copy(floatsOf(planes[1]), s.steadied.X)
	copy(floatsOf(planes[2]), s.steadied.Y)

	const mostLevels = 8
	for scale, side := 1.0, size; min(side.X, side.Y) >= volumeSide && len(s.levels) < mostLevels; {
		if len(s.levels) > 0 {
			if err := shrink(&planes, side); err != nil {
				return nil, err
			}
			seeds = findSeeds(floatsOf(planes[0]), side)
		}
		s.levels = append(s.levels, level{float32(scale), textured(seeds), describeCells(planes, side)})
		scale *= math.Sqrt2
		side = image.Pt(int(float64(size.X)/scale+0.5), int(float64(size.Y)/scale+0.5))
	}
	return s, nil
}

func shrink(planes *[3]gocv.Mat, size image.Point) error {
	for i, plane := range planes {
		planes[i] = gocv.NewMat()
		err := gocv.Resize(plane, &planes[i], size, 0, 0, gocv.InterpolationLinear)
		if plane.Close(); err != nil {
			return err
		}
		if i > 0 {
			vec.Scale(floatsOf(planes[i]), 1/math.Sqrt2)
		}
	}
	return nil
}

// findSeeds measures the structure tensor's smaller eigenvalue in the middle of each seed cell.
func findSeeds(brightness []float32, size image.Point) []seed {
	seeds := make([]seed, 0, size.X*size.Y/(seedSpacing*seedSpacing))
	for y := seedSpacing / 2; y+2 < size.Y; y += seedSpacing {
		for x := seedSpacing / 2; x+2 < size.X; x += seedSpacing {
			var xx, xy, yy float32
			for row := y - 1; row <= y+1; row++ {
				at := row*size.X + x
				line, above, below := brightness[at-2:][:5], brightness[at-size.X-1:][:3], brightness[at+size.X-1:][:3]
				for i := range 3 {
					dx, dy := line[i+2]-line[i], below[i]-above[i]
					xx, xy, yy = xx+dx*dx, xy+dx*dy, yy+dy*dy
				}
			}
			strength := xx + yy - float32(math.Sqrt(float64((xx-yy)*(xx-yy)+4*xy*xy)))
			seeds = append(seeds, seed{point{float32(x), float32(y)}, strength})
		}
	}
	return seeds
}

// textured drops the seeds that are too weak to follow.
func textured(seeds []seed) []seed {
	const quality = 0.001
	var most float32
	for _, s := range seeds {
		most = max(most, s.strength)
	}
	return slices.DeleteFunc(seeds, func(s seed) bool { return s.strength <= quality*most })
}

// scattered returns the corners whose flow helps to find the camera's motion. Each is
// the better of two random seeds, since the best of all are often all on the actor.
func scattered(seeds []seed) (corners []point) {
	const most, flat = 1000, 1
	order := rand.New(rand.NewPCG(0, 0)).Perm(len(seeds))
	for i := 1; i < len(order) && len(corners) < most; i += 2 {
		better := seeds[order[i-1]]
		if other := seeds[order[i]]; other.strength > better.strength {
			better = other
		}
		if better.strength > flat {
			corners = append(corners, better.point)
		}
	}
	return corners
}

func describeCells(planes [3]gocv.Mat, size image.Point) *motion.Grid {
	const stillFlow = 0.4 // px
	g, x, y := motion.NewGrid(size.X, size.Y, snap, cellBins), floatsOf(planes[1]), floatsOf(planes[2])
	g.AddGradients(hog.first, floatsOf(planes[0]))
	g.AddFlow(hof.first, x, y, stillFlow)
	g.AddGradients(mbhX.first, x)
	g.AddGradients(mbhY.first, y)
	g.Merge(cellSide / snap)
	return g
}
