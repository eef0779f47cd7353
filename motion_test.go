package actionrec

import (
	"context"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"actionrec/decode"
	"actionrec/internal/testclip"
	"actionrec/internal/vec"
	"actionrec/video"
)

const everyMotion = "histograms,trajectories,trajectory-words"

func motionAlone(t *testing.T, streams string) Recipe {
	return quick(t, Choices{Frames: NoStream, Flow: NoStream, Motion: streams})
}

func sliding(t *testing.T, scene uint64, dx, dy, rate float64) string {
	return write(t, testclip.Clip{Rate: rate, Paint: testclip.Shape(scene, 0.3, 0.5, 0.5, dx, dy)})
}

func TestEachMotionStreamAloneLearnsFromTwoClipsAClass(t *testing.T) {
	var clips, tests []Clip
	for label, d := range map[string][2]float64{"left": {-0.4, 0}, "right": {0.4, 0}, "down": {0, 0.5}} {
		clips = append(clips, Clip{Path: sliding(t, 1, d[0], d[1], 25), Label: label}, Clip{Path: sliding(t, 2, d[0], d[1], 25), Label: label})
		tests = append(tests, Clip{Path: sliding(t, 3, d[0], d[1], 60), Label: label})
	}
	options := TrainOptions{Options: Options{Features: t.TempDir()}}
	for stream := range strings.SplitSeq(everyMotion, ",") {
		for _, learn := range []bool{false, true} {
			recipe := must(Choices{Frames: NoStream, Flow: NoStream, Motion: stream, LearnVocabulary: learn}.Recipe(t.Context(), options.Store))
			model, _, err := Train(t.Context(), recipe, clips, options)
			if learn && stream != "histograms" {
				if err == nil || !strings.Contains(err.Error(), "use the shipped vocabulary") {
					t.Errorf("too few trajectories: %v", err)
				}
				continue
			}
			path := filepath.Join(t.TempDir(), "my.model")
			must(0, must(model, err).Save(path))
			if got := must(Evaluate(t.Context(), must(LoadModel(path)), tests, options)); got.Within(1) != len(tests) {
				t.Errorf("%s, learnt %t: %+v", stream, learn, got)
			}
			if shipped := model.Recipe().Find(motionAlone(t, stream), 0) == 0; shipped == learn {
				t.Errorf("%s, learnt %t: the wrong vocabulary", stream, learn)
			}
		}
	}
}

func TestNoMotionGivesZerosAndThreadsChangeNothing(t *testing.T) {
	recipe := motionAlone(t, everyMotion)
	one := newExtractor(t, recipe, Options{Threads: 1})
	frozen := write(t, testclip.Clip{Paint: testclip.Shape(1, 0.3, 0.5, 0.5, 0, 0), Options: "-qp 0"})
	for stream, bag := range must(one.Extract(t.Context(), frozen)).Bags {
		if length := []int{25_088, 109_056, 20_000}[stream]; len(bag) != 1 || !slices.Equal(bag[0], make([]float32, length)) {
			t.Errorf("stream %d is not %d zeros", stream, length)
		}
	}
	moving := sliding(t, 1, 0.4, 0, 25)
	want := must(one.Extract(t.Context(), moving))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(5))
	if got := must(newExtractor(t, recipe, Options{}).Extract(t.Context(), moving)); !reflect.DeepEqual(got, want) || vec.Dot(got.Bags[1][0], got.Bags[1][0]) < 4.99 {
		t.Error("threads change the features, or a part of them is empty")
	}
}

func TestTrainingSaysWhatItCannotLearnFrom(t *testing.T) {
	clips := Clips(must(filepath.Glob("testdata/clips/*/*"))...) // of 12 frames
	for i := range clips {
		clips[i].Label = filepath.Dir(clips[i].Path)
	}
	if _, _, err := Train(t.Context(), motionAlone(t, "trajectories"), clips, TrainOptions{}); err == nil || !strings.Contains(err.Error(), "nothing to learn") {
		t.Errorf("got %v", err)
	}
	_, report, err := Train(t.Context(), motionAlone(t, "histograms,trajectories"), clips, TrainOptions{})
	if err != nil || !reflect.DeepEqual(report.Motionless, map[string]int{"motion.trajectories": 4}) {
		t.Errorf("%v, %v", report.Motionless, err)
	}
}

func TestOnlyMissingStreamsAreComputed(t *testing.T) {
	var plans []video.Plan
	options := Options{Features: t.TempDir(), Decoder: func(ctx context.Context, source video.Source, asked []video.Plan, threads video.Threads, use func(video.Sample) error) error {
		plans = append(plans, asked...)
		return decode.InProcess(ctx, source, asked, threads, use)
	}}
	frames := quick(t, Choices{Flow: NoStream})
	must(ExtractTo(t.Context(), options.Features, ExtractJob{Recipe: frames}, Clips(sampleClip), BulkOptions{}))
	want := must(newExtractor(t, quick(t, Choices{}), Options{}).Extract(t.Context(), sampleClip))
	for range 2 {
		if got := must(newExtractor(t, quick(t, Choices{}), options).Extract(t.Context(), sampleClip)); !reflect.DeepEqual(got, want) {
			t.Error("stored features differ")
		}
	}
	must(newExtractor(t, quick(t, Choices{Flow: NoStream, Motion: "histograms"}), options).Extract(t.Context(), sampleClip))
	if len(plans) != 1 || plans[0].Colour != nil {
		t.Errorf("decoded %+v", plans)
	}
}
