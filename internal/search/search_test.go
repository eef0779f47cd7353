package search

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"actionrec/decode"
	"actionrec/internal/engine"
	"actionrec/internal/testclip"
	"actionrec/video"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func matchesOf(scores ...float64) (matches []match) {
	for i, score := range scores {
		if score >= 0 { // a blank moment has none
			matches = append(matches, match{float64(i), float64(i + 1), score})
		}
	}
	return matches
}

func TestNeighboursMergeAndSlopesAreNoHits(t *testing.T) {
	var got [][3]float64
	for _, hit := range hitsOf(video.Clip{}, matchesOf(0.1, 0.5, 0.85, 0.9, 0.8, 0.4, 0.2, 0.6, 0.1, 0.7, -1, 0.7)) {
		got = append(got, [3]float64{hit.Start, hit.End, hit.Score})
	}
	if want := [][3]float64{{2, 5, 0.9}, {9, 10, 0.7}, {11, 12, 0.7}, {7, 8, 0.6}}; !reflect.DeepEqual(got, want) {
		t.Errorf("%v, not %v", got, want)
	}
	random := rand.New(rand.NewPCG(1, 0))
	for range 200 {
		scores := make([]float64, 1+random.IntN(30))
		for i := range scores {
			scores[i] = float64(random.IntN(12)) / 11
		}
		hits := hitsOf(video.Clip{}, matchesOf(scores...))
		for i, a := range hits {
			if hits[0].Score != slices.Max(scores) || slices.ContainsFunc(hits[:i], func(b Hit) bool { return a.Start <= b.End && b.Start <= a.End }) {
				t.Fatalf("%v gives %v", scores, hits)
			}
		}
	}
}

func TestClassNamesBecomeWords(t *testing.T) {
	for name, want := range map[string]string{"WalkingWithDog": "Walking With Dog", "arm_wrestling": "arm wrestling", "drops an iPhone": "drops an iPhone"} {
		if got := inWords(name); got != want {
			t.Errorf("%q, not %q", got, want)
		}
	}
}

// sliding paints stripes that move sideways, which look the same in either direction.
func sliding(speed float64) testclip.Painter {
	return func(x, y, s float64) float64 {
		return 127 + 100*math.Sin(2*math.Pi*(5*x-speed*s))*math.Copysign(1, math.Sin(20*y))
	}
}

func TestALongRecordingIsIndexedOnceAndResumes(t *testing.T) {
	// Nearly all of it is blank or frozen, which costs the network nothing, or one window.
	paint := func(x, y, s float64) float64 {
		switch {
		case s >= 20 && s < 40:
			return testclip.Texture(1)(x, y)*100 + 127
		case s >= 50 && s < 55:
			return sliding(-0.5)(x, y, s)
		case s >= 65 && s < 70:
			return sliding(0.5)(x, y, s)
		}
		return 0
	}
	dir := t.TempDir()
	long := testclip.Clip{Width: 96, Height: 72, Rate: 10, Frames: 800, Paint: paint, Options: "-qp 0"}.Write(t, filepath.Join(dir, "long.mp4"))
	example := testclip.Clip{Width: 96, Height: 72, Rate: 10, Frames: 43, Paint: sliding(0.5)}.Write(t, filepath.Join(dir, "example.mp4"))
	query, clips := Query{Like: video.Clips(example)}, video.Clips(long, filepath.Join(dir, "absent.mp4"))

	var decodedFrom []float64
	var skipped []error
	var progress float64
	interrupt, errStop := true, errors.New("interrupted")
	options := Options{Skip: func(err error) { skipped = append(skipped, err) }, Progress: func(done float64) { progress = done }}
	options.Features, options.Shared = filepath.Join(dir, "features"), engine.NewShared(0)
	defer options.Shared.Close()
	options.Decoder = func(ctx context.Context, source video.Source, plans []video.Plan, threads video.Threads, use func(video.Sample) error) error {
		if filepath.Base(source.Path) == "long.mp4" {
			decodedFrom = append(decodedFrom, math.Round(source.Start))
		}
		return decode.InProcess(ctx, source, plans, threads, func(s video.Sample) error {
			if interrupt && s.Time > 65 {
				return errStop
			}
			return use(s)
		})
	}
	if hits := must(Find(t.Context(), query, clips, options)); len(hits) > 0 || len(skipped) != 2 || !errors.Is(skipped[0], errStop) {
		t.Fatalf("%v, having skipped %v", hits, skipped)
	}
	interrupt = false
	hits := must(Find(t.Context(), query, clips, options))
	var stretches [][2]float64
	for _, hit := range hits {
		stretches = append(stretches, [2]float64{math.Round(hit.Start), math.Round(hit.End)})
	}
	if !reflect.DeepEqual(stretches, [][2]float64{{65, 70}, {50, 55}, {20, 40}}) || hits[0].Score < 0.9 || hits[2].Score > 0.5 || math.Abs(progress-1) > 1e-9 {
		t.Errorf("%+v, at a progress of %v", hits, progress)
	}

	moved := filepath.Join(t.TempDir(), "long.mp4")
	must(0, os.Rename(long, moved))
	again := must(Find(t.Context(), query, video.Clips(moved), options))
	if !slices.Equal(decodedFrom, []float64{0, 60}) || again[0].Score != hits[0].Score || again[0].Video != moved {
		t.Errorf("decoded from %v s, and then found %+v", decodedFrom, again)
	}
}
