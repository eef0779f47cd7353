package actionrec

import (
	"context"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"actionrec/decode"
	"actionrec/internal/testclip"
	"actionrec/video"
)

// sweeps trains on a square that goes left or right, and films it going each way, with a cut at 2.52 s.
func sweeps(t *testing.T, choices Choices) (*Recognizer, testclip.Clip) {
	dir, paint := t.TempDir(), func(seed uint64, way float64) testclip.Painter {
		return testclip.Shape(seed, 0.4, 0.5-0.2*way, 0.5, 0.2*way, 0)
	}
	var clips []Clip
	for i, label := range []string{"left", "right", "left", "right"} {
		clip := testclip.Clip{Frames: 50, Paint: paint(uint64(i/2), float64(i%2*2-1))}
		clips = append(clips, Clip{Label: label, Path: clip.Write(t, filepath.Join(dir, label+string(rune('0'+i))+".mp4"))})
	}
	choices.Samples = 8
	model, _, err := Train(t.Context(), must(choices.Recipe(t.Context(), Options{}.Store)), clips, TrainOptions{})
	r := must(NewRecognizer(must(model, err), Options{}))
	t.Cleanup(r.Close)
	first, second := paint(0, -1), paint(1, 1)
	return r, testclip.Clip{Frames: 125, Paint: func(x, y, seconds float64) float64 {
		if seconds < 2.5 {
			return first(x, y, seconds)
		}
		return second(x, y, seconds-2.5)
	}}
}

func TestEveryKindOfStreamSlidesAndStopsAtACut(t *testing.T) {
	for _, choices := range []Choices{{Preset: "accurate"}, {Frames: NoStream, Flow: NoStream, Motion: "trajectories"}} {
		r, clip := sweeps(t, choices)
		updates := 0
		got := must(r.Timeline(t.Context(), Clip{Path: clip.Write(t, filepath.Join(t.TempDir(), "both.mp4"))}, SlideOptions{Pictures: true, Tell: func(u Update) error {
			if u.Frame != nil && u.Flow != nil {
				updates++
			}
			return nil
		}}))
		if len(got) != 2 || got[0].Label != "left" || got[1].Label != "right" || got[1].Start != 2.52 || updates != 24 {
			t.Errorf("%+v: %d updates, %+v", choices, updates, got)
		}
	}
}

func TestWatchDropsSamplesThatItCannotTake(t *testing.T) {
	r, clip := sweeps(t, Choices{Frames: NoStream, Flow: NoStream, Motion: "histograms"})
	frames, filmed := 0, make(chan struct{})
	feed := decode.Pictures(func(context.Context) (*video.RGB, float64, error) {
		if frames++; frames > 100 {
			close(filmed)
			return nil, 0, io.EOF
		}
		picture := &video.RGB{Width: 64, Height: 48, Pix: make([]uint8, 3*64*48)}
		for i := range picture.Pix {
			picture.Pix[i] = uint8(clip.Paint(float64(i/3%64)/64, float64(i/3/64)/48, float64(frames)/50))
		}
		return picture, 1000 + float64(frames)/25, nil
	})
	var times []float64
	err := r.Watch(t.Context(), feed, SlideOptions{Tell: func(u Update) error {
		<-filmed // a reader that is stuck for the whole film
		times = append(times, math.Round(10*u.Time))
		return nil
	}})
	if want := []float64{2, 4}[:min(2, runtime.GOMAXPROCS(0))]; err != io.EOF || !slices.Equal(times, want) { //nolint:errorlint // the feed's own
		t.Errorf("%v, and updates at tenths %v", err, times)
	}
}

func TestTimeWithNoFootageIsOneUnknownSegment(t *testing.T) {
	r, clip := sweeps(t, Choices{Frames: NoStream, Flow: NoStream, Motion: "histograms"})
	clip.Options = "-bf 0 -video_track_timescale 1000"
	plain := clip.Write(t, filepath.Join(t.TempDir(), "plain.mp4"))
	for name, c := range map[string]struct{ arguments, want string }{
		"leap.mp4": {`-i IN -c copy -bsf:v setts=ts=if(gte(N\,63)\,TS+90000/TB\,TS) -video_track_timescale 1000`, "0-2.5 left 2.5-90002.5 unknown 90002.5-90005 right "},
		"late.mkv": {"-itsoffset 1.3 -i IN -f lavfi -i sine=d=6 -c:v copy -c:a flac", "0-1.3 unknown 1.3-3.8 left 3.8-6.3 right "},
	} {
		path := testclip.FFmpeg(t, filepath.Join(t.TempDir(), name), strings.Fields(strings.Replace(c.arguments, "IN", plain, 1))...)
		got := ""
		for _, s := range must(r.Timeline(t.Context(), Clip{Path: path}, SlideOptions{NoReject: true})) {
			got += fmt.Sprintf("%g-%g %s ", math.Round(10*s.Start)/10, math.Round(10*s.End)/10, s.Label)
		}
		if got != c.want {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestOnePassGivesWhatTwoDo(t *testing.T) {
	r, clip := sweeps(t, Choices{Frames: NoStream, Flow: NoStream, Motion: "histograms,trajectories"})
	both, decodings := Clip{Path: clip.Write(t, filepath.Join(t.TempDir(), "both.mp4"))}, 0
	r.streams.Decoder = func(ctx context.Context, source video.Source, plans []video.Plan, threads video.Threads, use func(video.Sample) error) error {
		decodings++
		return decode.InProcess(ctx, source, plans, threads, use)
	}
	result, evidence, err := r.Explain(t.Context(), both)
	want := []any{result, evidence, must(r.Timeline(t.Context(), both, SlideOptions{})), err}
	result, evidence, segments, err := r.Analyse(t.Context(), both, SlideOptions{Pictures: true})
	if !reflect.DeepEqual([]any{result, evidence, segments, err}, want) || decodings != 3 || !reflect.DeepEqual(result, must(r.Classify(t.Context(), both.Path))) {
		t.Errorf("%d decodings, or the answers differ", decodings)
	}
}
