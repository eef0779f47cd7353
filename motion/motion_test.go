package motion

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"actionrec/flow"
	"actionrec/internal/reference"
	"actionrec/internal/vec"
)

func near(t *testing.T, name string, got, want []float32, tolerance float64) {
	t.Helper()
	if d := reference.Distance(got, want); d > tolerance {
		t.Errorf("%s: off by %g", name, d)
	}
}

func TestEncodingsMatchScikitLearnAndScikitImage(t *testing.T) {
	want := reference.Load(t, "testdata/scikit.safetensors")
	points, projected := want["points"].Rows(), want["projected"].Rows()

	projection, got := FitProjection(points, 6, 2), vec.Matrix(len(points), 6)
	projection.projector()(got, points)
	for c, axis := range projection.Axes {
		if got[0][c]*projected[0][c] < 0 {
			vec.Scale(axis, -1) // an axis has no sign of its own
		}
	}
	projection.projector()(got, points)
	near(t, "PCA", slices.Concat(got...), want["projected"].Values, 1e-3)

	start := Mixture{slices.Repeat([]float32{0.2}, 5), projected[:5], slices.Repeat([][]float32{{1, 1, 1, 1, 1, 1}}, 5)}
	mixture := start.refine(t.Context(), projected, 3, 2)
	near(t, "priors", mixture.Priors, want["priors"].Values, 1e-4)
	near(t, "means", slices.Concat(mixture.Means...), want["means"].Values, 1e-4)
	near(t, "variances", slices.Concat(mixture.Variances...), want["variances"].Values, 1e-4)
	fitted := FitMixture(t.Context(), projected, 5, rand.New(rand.NewPCG(1, 0)), 2)
	near(t, "likelihood", []float32{float32(fitted.gatherer(copyRows)(newMoments(5, 6), projected) / 900)}, want["likelihood"].Values, 0.05)

	tally := NewEncoder(&Vocabulary{Encoding: Fisher, Parts: []Part{{Projection: projection, Mixture: mixture}}}).NewTally()
	tally.Add(points[:7])
	tally.Add(points[7:200])
	near(t, "Fisher vector", tally.Vector(), want["fisher"].Values, 1e-3)

	tally = NewEncoder(&Vocabulary{Encoding: BagOfWords, Parts: []Part{{Words: wordsOf(points[:70])}}}).NewTally()
	tally.Add(points)
	near(t, "words", tally.Vector(), want["shares"].Values, 1e-6)
}

func TestVocabulariesAreValidAndTheSameOnAnyThreads(t *testing.T) {
	points, layout := reference.Load(t, "testdata/scikit.safetensors")["points"].Rows(), []int{4, 8}
	for encoding, length := range map[Encoding]int{Fisher: 7 * 12, BagOfWords: 7 * 2} {
		for _, points := range [][][]float32{points, slices.Repeat(points[:1], 7)} {
			v, err := Learn(t.Context(), points, layout, encoding, 7, 1)
			if other, _ := Learn(t.Context(), points, layout, encoding, 7, 3); err != nil || !reflect.DeepEqual(v, other) {
				t.Fatalf("%s: threads change it, or %v", encoding, err)
			}
			if v.Validate(layout) != nil || v.Validate([]int{8, 4}) == nil {
				t.Errorf("%s: the wrong layout passes, or the right one fails", encoding)
			}
			near(t, "no descriptors", NewEncoder(v).NewTally().Vector(), make([]float32, length), 0)
		}
		if _, err := Learn(t.Context(), points[:6], layout, encoding, 7, 1); err == nil {
			t.Errorf("%s: too few descriptors pass", encoding)
		}
	}
}

func TestEveryPathVotesAlike(t *testing.T) {
	const n, stride = 3 * lanes, 4 * lanes
	var results [][]float32
	for _, path := range supported() {
		random, planes := rand.New(rand.NewPCG(1, 0)), vec.Matrix(5, (Directions+2)*stride)
		for _, plane := range planes {
			for i := range plane {
				plane[i] = random.Float32()
			}
		}
		// The sums between the rows and round them are guards.
		path(planes[0][lanes:], planes[1][:n], planes[2], planes[3], planes[4], stride, 0.1)
		results = append(results, planes[0])
		near(t, "votes", planes[0], results[0], 1e-6)
	}
}

func TestVotesAddUpToTheVector(t *testing.T) {
	for degrees := 0.0; degrees < 360; degrees += 7.5 {
		sin, cos := math.Sincos(degrees * math.Pi / 180)
		g := NewGrid(37, 9, 4, 9)
		g.AddFlow(0, slices.Repeat([]float32{float32(cos)}, 37*9), slices.Repeat([]float32{float32(sin)}, 37*9), 0.4)
		ramp := make([]float32, 37*9)
		for i := range ramp {
			ramp[i] = float32(cos*float64(i%37)+sin*float64(i/37)) / 2
		}
		gradients := NewGrid(37, 9, 4, 9)
		gradients.AddGradients(0, ramp)
		near(t, "the gradient of a ramp", gradients.At(8, 1), g.At(0, 0), 1e-3)
		var x, y, used float64
		for bin, vote := range g.At(8, 1) {
			x, y = x+float64(vote)*math.Cos(float64(bin)*math.Pi/4)/16, y+float64(vote)*math.Sin(float64(bin)*math.Pi/4)/16
			if vote > 1e-4 {
				used++
			}
		}
		if math.Hypot(x-cos, y-sin) > 1e-5 || used > 2 {
			t.Errorf("%g°: %v", degrees, g.At(8, 1))
		}
	}
}

// patch returns the descriptors of a video in which one square of flow points right.
func patch(d Dense, samples, left int, speed, camera float32) [][]float32 {
	field := flow.NewField(128, 96)
	for i := range field.X {
		if field.X[i] = camera; i%128 >= left && i%128 < left+20 && i/128 >= 40 && i/128 < 60 {
			field.X[i] += speed
		}
	}
	blocks := Blocks{Dense: d}
	for range samples {
		blocks.Add(d.Cells(flow.DefaultStacking(), []flow.Pair{flow.NewPair(field, 1)}, nil, make([]float32, 3*128*96))...)
	}
	return blocks.Descriptors()
}

func TestBlocksFollowTheMotionAndNotItsPlaceOrTheCamera(t *testing.T) {
	d := ClassicDense()
	want := patch(d, 3, 40, 2, 0)
	near(t, "moved, with a pan", slices.Concat(patch(d, 3, 64, 2, 3)...), slices.Concat(want...), 1e-4)
	near(t, "one sample", slices.Concat(patch(d, 1, 40, 2, 0)...), slices.Concat(want...), 0)
	if mean := vec.Mean(want); vec.Largest(mean[:Directions]) != 0 || len(mean) != 3*d.Layout()[0] || patch(d, 3, 40, 0, 3) != nil {
		t.Errorf("HOF is %v, or a pan alone has descriptors", mean[:Directions])
	}
	if d.Keep = 5; len(patch(d, 50, 40, 2, 0)) != 5 {
		t.Error("more blocks were kept")
	}
}

func TestTheSamplerIsEven(t *testing.T) {
	s := NewSampler(1000)
	for i := range 20_000 {
		s.Add([][]float32{{float32(i)}})
	}
	if mean := vec.Mean(s.Kept)[0]; len(s.Kept) != 1000 || mean < 9400 || mean > 10_600 {
		t.Errorf("%d kept, with mean %g", len(s.Kept), mean)
	}
}
