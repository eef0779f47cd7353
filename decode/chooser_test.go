package decode

import (
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"sync/atomic"
	"testing"
)

// A plan for every frame makes the decoder read them all, which is the reference for what choosing packets must give.
func TestChosenPacketsGiveWhatAllOfThemDo(t *testing.T) {
	const jitter = `-vf settb=1/1000,setpts=N*40+mod(N*N*7\,31)+floor(N/211)*900+max(N-450\,0)*70 -fps_mode passthrough -enc_time_base 1/1000 `
	for name, options := range map[string]string{
		"closed.mp4": "-g 37", "open.mkv": "-x264-params open-gop=1:keyint=37:b-adapt=0", "many-b.mp4": "-x264-params bframes=16:b-adapt=0:keyint=70",
		"refresh.ts": "-c:v libx264 -x264-params intra-refresh=1:keyint=20", "open.avi": "-c:v mpeg4 -bf 2 -g 30", "h264.avi": "-c:v libx264 -g 37", "raw.h264": "-g 37",
		"layers.mp4": "-c:v libx265 -preset ultrafast -x265-params keyint=37:temporal-layers=3:log-level=none", "mpeg2.mpg": "-c:v mpeg2video -bf 2",
		"uneven.mkv": jitter + "-g 37", "uneven.webm": jitter + "-deadline realtime -g 37",
	} {
		t.Run(name, func(t *testing.T) {
			path := generate(t, filepath.Join(t.TempDir(), name), "-f lavfi -i testsrc2=s=64x48:d=22 -preset veryfast "+options)
			random := rand.New(rand.NewPCG(uint64(len(options)), 1))
			for range 3 {
				source := Source{Path: path, Start: float64(random.IntN(2)) * 10 * random.Float64()}
				plan := Plan{Samples: 1 + random.IntN(12), NearKeyFrames: random.IntN(3) == 0, Colour: []Size{{}}, Pairs: 5 * random.IntN(2), Interval: 0.04}
				var all []Sample
				err := InProcess(t.Context(), source, []Plan{plan, {EveryFrame: true}}, Threads{}, func(s Sample) error {
					if s.Plan == 0 {
						all = append(all, s)
					}
					return nil
				})
				if chosen := mustCollect(t, source, plan); err != nil || len(all) != plan.Samples || !reflect.DeepEqual(chosen, all) {
					t.Errorf("%+v from %.2f s: the samples differ, or %v", plan, source.Start, err)
				}
			}
		})
	}
}

func TestSamplesMoveToTheNearestKeyFrame(t *testing.T) {
	for name, options := range map[string]string{
		"a.mp4": "-g 70 -sc_threshold 0", "a.ts": "-c:v libx264 -g 70 -sc_threshold 0", "a.webm": "-deadline realtime -g 70 -keyint_min 70",
		"open.mkv": "-c:v libx265 -preset ultrafast -x265-params keyint=70:scenecut=0:log-level=none", "a.avi": "-c:v libx264 -g 70 -sc_threshold 0",
	} {
		path := counter(25, 1100, options).Write(t, filepath.Join(t.TempDir(), name))
		plan := testPlan
		plan.Samples = 7
		exact, decodedExactly := mustSample(t, path, plan)
		plan.NearKeyFrames = true
		moved, decoded := mustSample(t, path, plan)
		if decoded > 7*12 || decodedExactly > 7*55 {
			t.Errorf("%s: %d frames were decoded, and %d for exact samples", name, decoded, decodedExactly)
		}
		for i, s := range moved {
			key := 70 * int(math.Round(float64(numberOf(exact[i].Stack[0]))/70))
			if numberOf(s.Stack[0]) != key || numberOf(s.Stack[5]) != key+5 || math.Abs(25*s.Time-float64(key+2)) > 0.01 {
				t.Errorf("%s: sample %d starts at frame %d, not %d, and is at %.2f s", name, i, numberOf(s.Stack[0]), key, s.Time)
			}
		}
		plan.Samples = 25
		dense, _ := mustSample(t, path, plan)
		if exact, _ = mustSample(t, path, testPlan); !reflect.DeepEqual(dense, exact) {
			t.Errorf("%s: samples that are closer than key frames moved", name)
		}
	}
}

func TestDecodersHoldAThreadOnlyWhileTheyCompute(t *testing.T) {
	source := Source{Path: counter(25, 1000, "-g 25").Write(t, filepath.Join(t.TempDir(), "a.mp4"))}
	mirrored := testPlan
	mirrored.Mirror, mirrored.NearKeyFrames = true, true
	for _, plans := range [][]Plan{{testPlan, mirrored}, {testPlan, everyFrame}} {
		// With one thread for three decoders and for use, anything that waits while it holds it waits for ever.
		free := make(chan int64, 1)
		free <- Activity()
		var turns atomic.Int64
		take := func() func() {
			if turns.Add(1); <-free != Activity() {
				t.Error("something was decoded without a thread")
			}
			return func() { free <- Activity() }
		}
		var order []string
		err := InProcess(t.Context(), source, plans, Threads{Most: 3, Take: take}, func(s Sample) error {
			free <- <-free
			order = append(order, fmt.Sprint(s.Plan, s.Index))
			return nil
		})
		if err != nil || len(free) != 1 || turns.Load() < 2 || slices.Index(order, "0 23") < 0 || slices.Index(order, "0 23") > slices.Index(order, "0 24") {
			t.Errorf("%v after %d turns, with %d threads free", err, turns.Load(), len(free))
		}
	}
}
