package track

import (
	"image"
	"image/color"
	"math"
	"slices"
	"sync"

	"gocv.io/x/gocv"
	"gonum.org/v1/gonum/stat"

	"actionrec/flow"
)

// A Frame is a grey picture, whose features are found once though it is in two pairs.
type Frame struct {
	*image.Gray
	features func() features
}

// features are ORB's key points and their binary descriptors.
type features struct {
	points []gocv.KeyPoint
	codes  []byte
}

const codeBytes = 32

// NewFrame takes a picture with no padding, which must not change afterwards.
func NewFrame(grey *image.Gray) *Frame {
	return &Frame{grey, sync.OnceValue(func() features {
		// Consecutive frames have one scale, so one level is enough.
		orb := gocv.NewORBWithParams(200, 1.2, 1, 16, 0, 2, gocv.ORBScoreTypeFAST, 31, 20)
		defer orb.Close()
		picture, noMask := matOf(grey.Pix, grey.Rect.Dx()), gocv.NewMat()
		defer closeAll(&picture, &noMask)
		points, codes := orb.DetectAndCompute(picture, noMask)
		defer codes.Close()
		return features{points, codes.ToBytes()}
	})}
}

func matOf(pixels []byte, width int) gocv.Mat {
	m := gocv.NewMatWithSize(len(pixels)/width, width, gocv.MatTypeCV8U)
	data, _ := m.DataPtrUint8() // a new Mat is continuous
	copy(data, pixels)
	return m
}

func floatsOf(m gocv.Mat) []float32 {
	data, _ := m.DataPtrFloat32() // only continuous float Mats come here
	return data
}

func closeAll(mats ...*gocv.Mat) {
	for _, m := range mats {
		m.Close()
	}
}

type point struct{ x, y float32 }

// matches returns where points of one frame are in the next: by the flow at corners, and by their features.
func matches(from, to *Frame, field *flow.Field, corners []point) (before, after []point) {
	for _, p := range corners {
		move := flowAt(field, p)
		before, after = append(before, p), append(after, point{p.x + move.x, p.y + move.y})
	}
	if a, b := from.features(), to.features(); len(a.points) > 0 && len(b.points) > 0 {
		matcher := gocv.NewBFMatcherWithParams(gocv.NormHamming, true)
		defer matcher.Close()
		query, train := matOf(a.codes, codeBytes), matOf(b.codes, codeBytes)
		defer closeAll(&query, &train)
		for _, match := range matcher.Match(query, train) {
			const reach = 25
			if p, q := a.points[match.QueryIdx], b.points[match.TrainIdx]; max(math.Abs(p.X-q.X), math.Abs(p.Y-q.Y)) <= reach {
				before, after = append(before, point{float32(p.X), float32(p.Y)}), append(after, point{float32(q.X), float32(q.Y)})
			}
		}
	}
	return before, after
}

func flowAt(field *flow.Field, p point) point {
	i := min(max(int(p.y+0.5), 0), field.Height-1)*field.Width + min(max(int(p.x+0.5), 0), field.Width-1)
	return point{field.X[i], field.Y[i]}
}

func pointsMat(points []point) gocv.Mat {
	m := gocv.NewMatWithSize(len(points), 1, gocv.MatTypeCV32FC2)
	data := floatsOf(m)
	for i, p := range points {
		data[2*i], data[2*i+1] = p.x, p.y
	}
	return m
}

// spanScene reports whether the inliers are many, and spread widely enough to be the scene and not an actor on a plain ground.
func spanScene(points []point, inliers []byte, size image.Point) bool {
	const leastInliers, leastSpread = 26, 0.17 // an even spread over 60% of a side
	var across, down []float64
	for i, p := range points {
		if inliers[i] != 0 {
			across, down = append(across, float64(p.x)/float64(size.X)), append(down, float64(p.y)/float64(size.Y))
		}
	}
	return len(across) >= leastInliers && max(stat.StdDev(across, nil), stat.StdDev(down, nil)) >= leastSpread
}

// steady returns the second frame as the first one's camera would have seen it, or nil
// where the camera stood still or its motion cannot be told.
func steady(from, to *Frame, field *flow.Field, corners []point) (*image.Gray, error) {
	const leastMatches, inlierPixels = 51, 1
	const ransac = 16 // cv::RHO, a seeded RANSAC that drops a bad model early, and takes a sixth of the time
	before, after := matches(from, to, field, corners)
	if len(before) < leastMatches {
		return nil, nil
	}
	source, target, inliers := pointsMat(before), pointsMat(after), gocv.NewMat()
	homography := gocv.FindHomography(source, target, ransac, inlierPixels, &inliers, 500, 0.995)
	defer closeAll(&source, &target, &inliers, &homography)
	size := from.Rect.Size()
	if homography.Empty() || !spanScene(before, inliers.ToBytes(), size) {
		return nil, nil
	}
	h, err := homography.DataPtrFloat64()
	if err != nil || !slices.ContainsFunc([]image.Point{{}, {size.X, 0}, {0, size.Y}, size}, func(corner image.Point) bool {
		const still = 0.1 // px
		x, y := float64(corner.X), float64(corner.Y)
		w := h[6]*x + h[7]*y + h[8]
		return math.Hypot((h[0]*x+h[1]*y+h[2])/w-x, (h[3]*x+h[4]*y+h[5])/w-y) > still
	}) {
		return nil, err
	}
	// What has left the picture keeps the first frame's pixels, and so shows no motion.
	second, warped := matOf(to.Pix, size.X), matOf(from.Pix, size.X)
	defer closeAll(&second, &warped)
	const inverseMap = 16 // cv::WARP_INVERSE_MAP
	err = gocv.WarpPerspectiveWithParams(second, &warped, homography, size, gocv.InterpolationLinear|inverseMap, gocv.BorderTransparent, color.RGBA{})
	return &image.Gray{Pix: warped.ToBytes(), Stride: size.X, Rect: from.Rect}, err
}
