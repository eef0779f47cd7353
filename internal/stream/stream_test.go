package stream

import (
	"context"
	"io"
	"path/filepath"
	"reflect"
	"slices"
	"sync"
	"testing"

	"actionrec/decode"
	"actionrec/flow"
	"actionrec/internal/engine"
	"actionrec/internal/testclip"
	"actionrec/internal/vec"
	"actionrec/models"
	"actionrec/motion"
	"actionrec/recipe"
	"actionrec/video"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

const none = recipe.NoStream

func recipeOf(t *testing.T, c recipe.Choices) recipe.Recipe {
	c.Samples, c.Classic = 8, true // whole frames, so that every way of sampling sees the same
	return must(c.Recipe(t.Context(), models.Store{}))
}

func newExtractor(t *testing.T, r recipe.Recipe) *Extractor {
	e := must(NewExtractor(r, must(engine.New(engine.Options{}))))
	t.Cleanup(e.Close)
	return e
}

var sliding = testclip.Shape(1, 0.3, 0.4, 0.5, 0.25, 0)

func slidingClip(t *testing.T, rate float64) video.Clip {
	return video.Clip{Path: testclip.Clip{Rate: rate, Frames: int(1.6 * rate), Paint: sliding}.Write(t, filepath.Join(t.TempDir(), "clip.mp4"))}
}

// gather returns the window of all that a series observes, which is whole once the pass has run.
func gather(s *Series) *Window {
	all := new(Window)
	s.Use(func(o *Observation) engine.Task { *all = append(*all, o); return o.Compute })
	return all
}

// brightness shows that a stream takes one file: it needs a frame, observes its first pixel, and accumulates their sum.
type brightness struct{ size video.Size }

func init() {
	constructors["brightness"] = func(_ *Extractor, s recipe.Stream, _ []string) (stream, error) { return brightness{s.Size}, nil }
}

func (b brightness) observe(s *Series) (*plan, observer) {
	frameOf := s.needColour(b.size)
	return s.plan, func(sample video.Sample) future[any] {
		return func() (any, error) { return float32(frameOf(sample).Pix[0]), nil }
	}
}

func (brightness) accumulate(_ *Pass, _ int, put Sink) accumulator {
	var sum float32
	return accumulator{func(level any) error { sum += level.(float32); return nil }, func() error { return put(0, []float32{sum}) }}
}

func TestAWindowAndAWholeClipGiveTheSameBags(t *testing.T) {
	every := recipeOf(t, recipe.Choices{Frames: "resnet18:pool5,fc1000", Motion: "histograms,trajectories,trajectory-words"})
	every.Streams = append(every.Streams, recipeOf(t, recipe.Choices{Frames: models.XCLIP}).Streams[0],
		recipe.Stream{Input: "brightness", Size: video.Size{ShortSide: 16}, Vocabulary: &motion.Vocabulary{Parts: make([]motion.Part, 1)}})
	e, clip := newExtractor(t, every), slidingClip(t, 30000.0/1001)
	whole := must(e.Extract(t.Context(), Job{Clip: clip}, 2))

	// Five samples a second fall where the clip's eight do.
	pass := e.NewPass(t.Context())
	window := gather(pass.Observe(video.Plan{Rate: 8 / (47 * 1001.0 / 30000)}, Extras{Cuts: true, Previews: true}))
	must(0, pass.Run(clip, 2))
	got := must(pass.Features(*window))
	if !slices.Equal(got.Times, whole.Times) || len(got.Times) != 8 || got.Still {
		t.Fatalf("times %v and %v", got.Times, whole.Times)
	}
	for i, s := range every.Streams {
		if first := whole.Bags[i][0]; !reflect.DeepEqual(got.Bags[i], whole.Bags[i]) || vec.Dot(first, first) == 0 {
			t.Errorf("%s differs, or is empty", s.FileStem())
		}
	}
}

func TestSeriesShareOneDecodingAndEachPair(t *testing.T) {
	e, decodings := newExtractor(t, recipeOf(t, recipe.Choices{Frames: none, Flow: none, Motion: "histograms,trajectories"})), 0
	e.Decoder = func(ctx context.Context, source video.Source, plans []video.Plan, threads video.Threads, use func(video.Sample) error) error {
		decodings++
		return decode.InProcess(ctx, source, plans, threads, use)
	}
	pass, fields := e.NewPass(t.Context()), map[*float32]bool{}
	for _, sampling := range []video.Plan{{Samples: 25}, {Rate: 5}} {
		s := pass.Observe(sampling, Extras{Previews: true})
		stackOf := s.needFlow()
		s.Use(func(o *Observation) engine.Task {
			for i := 0; !o.BetweenSamples && i < 5; i++ {
				fields[&must(stackOf(o.Sample)())[i].X[0]] = true
			}
			return nil
		})
	}
	must(0, pass.Run(slidingClip(t, 25), 1))
	held := len(pass.shared[e.Recipe.Flow].(*stacker).recent)
	if decodings != 1 || len(pass.plans) != 3 || len(fields) != 39 || held > 8 {
		t.Errorf("%d decodings of %d plans, %d pairs solved for 40 frames, and %d held", decodings, len(pass.plans), len(fields), held)
	}
}

func TestAPreviewShowsTheFlowOfTheRecipe(t *testing.T) {
	r := recipeOf(t, recipe.Choices{Frames: none, Flow: none, Motion: "histograms"})
	r.Flow.Size, r.Flow.Pairs, r.Flow.Solver = video.Size{ShortSide: 60}, 2, flow.OpenCV()
	pass := newExtractor(t, r).NewPass(t.Context())
	s := pass.Observe(video.Plan{Samples: 1}, Extras{Previews: true})
	window := gather(s)
	must(0, pass.Run(slidingClip(t, 25), 1))

	o, summary := (*window)[0], make([]float32, 3*80*60)
	var pairs []flow.Pair
	for i := range 2 {
		field := flow.NewField(80, 60)
		must(flow.NewSolver(flow.OpenCV(), 80, 60)).Solve(field, o.Stack[i].Gray, o.Stack[i+1].Gray)
		pairs = append(pairs, flow.NewPair(field, float32(0.04/(o.Stack[i+1].Time-o.Stack[i].Time))))
	}
	r.Flow.Stacking.Summary(summary, pairs)
	want := flow.Field{Width: 80, Height: 60, X: summary[:4800], Y: summary[4800:9600]}
	if !slices.Equal(must(o.Preview()).Flow.Pix, want.Wheel(fullColour)) {
		t.Error("it shows another flow")
	}
}

func TestDroppedSamplesLeaveTheTrajectoriesWhole(t *testing.T) {
	e := newExtractor(t, recipeOf(t, recipe.Choices{Frames: none, Flow: none, Motion: "trajectories"}))
	live := func(stuck bool) (vector []float32, samples int) {
		pass, filmed, frames := e.NewPass(t.Context()), make(chan struct{}), 0
		var window Window
		var tracking sync.WaitGroup
		pass.Observe(video.Plan{Rate: 5}, Extras{}).Use(func(o *Observation) engine.Task {
			window = append(window, o)
			if o.BetweenSamples {
				tracking.Add(1)
				return func() (func() error, error) { defer tracking.Done(); return o.Compute() }
			} else if !stuck {
				return nil
			}
			return func() (func() error, error) { <-filmed; return nil, nil }
		})
		err := pass.RunLive(decode.Pictures(func(context.Context) (*video.RGB, float64, error) {
			if tracking.Wait(); frames == 40 { // the camera waits, so that no speed is asked of the machine
				close(filmed)
				return nil, 0, io.EOF
			}
			picture := &video.RGB{Width: 160, Height: 120, Pix: make([]uint8, 3*160*120)}
			for i := range picture.Pix {
				picture.Pix[i] = uint8(sliding(float64(i/3%160)/160, float64(i/3/160)/120, float64(frames)/25))
			}
			frames++
			return picture, float64(frames) / 25, nil
		}))
		if err != io.EOF { //nolint:errorlint // the feed's own
			t.Fatal(err)
		}
		return must(pass.Features(window)).Bags[0][0], len(window.Samples())
	}
	want, _ := live(false)
	if got, samples := live(true); samples > liveSamples || !slices.Equal(got, want) || vec.Dot(got, got) == 0 {
		t.Errorf("with %d samples taken, the vector has a cosine of %.2f", samples, vec.Cosine(got, want))
	}
}
