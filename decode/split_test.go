package decode

import (
	"errors"
	"path/filepath"
	"reflect"
	"testing"

	"actionrec/internal/testclip"
	"actionrec/video"
)

func TestSeveralDecodersGiveWhatOneDoes(t *testing.T) {
	source := Source{Path: testclip.FFmpeg(t, filepath.Join(t.TempDir(), "long.mp4"), "-f", "lavfi", "-i", "testsrc2=s=400x304:r=25:d=40", "-preset", "superfast", "-g", "40")}
	plan := Plan{Samples: 7, Colour: []Size{{ShortSide: 32}}, Pairs: 5, Interval: 0.04, Grey: Size{ShortSide: 32}}
	take := func(threads, decoders int) (samples []Sample) {
		v, err := Open(source, threads)
		if err != nil {
			t.Fatal(err)
		}
		defer v.Close()
		if shares, _ := v.share([]Plan{plan}, []schedule{v.schedule(plan)}); len(shares) != decoders {
			t.Fatalf("%d decoders, not %d", len(shares), decoders)
		}
		if err := v.Sample(t.Context(), []Plan{plan}, func(s Sample) error { samples = append(samples, s); return nil }); err != nil {
			t.Fatal(err)
		}
		return samples
	}
	if one, three := take(1, 1), take(3, 3); len(one) != plan.Samples || !reflect.DeepEqual(one, three) {
		t.Errorf("%d samples and %d, or they differ", len(one), len(three))
	}
	enough := errors.New("enough")
	if err := InProcess(t.Context(), source, []Plan{plan}, Threads{Most: 3}, func(Sample) error { return enough }); err != enough { //nolint:errorlint // it must come back as it is
		t.Error(err)
	}
}

func TestAFrameThatStaysForYearsIsRefusedAtARate(t *testing.T) {
	path := testclip.FFmpeg(t, filepath.Join(t.TempDir(), "years.mkv"), "-f", "lavfi", "-i", "testsrc2=s=64x48:d=0.08", "-vf", `setpts=N*1e8/TB`, "-fps_mode", "passthrough", "-c:v", "mjpeg")
	plan := Plan{Rate: 5, Colour: []Size{{}}, Pairs: 5, Interval: 0.04}
	if err := InProcess(t.Context(), Source{Path: path}, []Plan{plan}, Threads{}, func(Sample) error { return nil }); !errors.Is(err, video.ErrTooLarge) {
		t.Error(err)
	}
}
