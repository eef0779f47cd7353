package actionrec

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"testing"

	"actionrec/decode"
	"actionrec/internal/npy"
	"actionrec/internal/store"
	"actionrec/internal/testclip"
	"actionrec/video"
)

// decodings extracts a video with a folder of features, and returns how often it was decoded.
func decodings(t *testing.T, r Recipe, options Options, path string) (count int) {
	t.Helper()
	want := must(newExtractor(t, r, Options{}).Extract(t.Context(), path))
	options.Decoder = func(ctx context.Context, source video.Source, plans []video.Plan, threads video.Threads, use func(video.Sample) error) error {
		count++
		return decode.InProcess(ctx, source, plans, threads, use)
	}
	if got := must(newExtractor(t, r, options).Extract(t.Context(), path)); !reflect.DeepEqual(got, want) {
		t.Error("the stored features are wrong")
	}
	return count
}

func copyOf(t *testing.T, from string) string {
	path := filepath.Join(t.TempDir(), "clip.mp4")
	must(0, os.WriteFile(path, must(os.ReadFile(from)), 0o666))
	return path
}

func TestFeaturesAreKeptByContent(t *testing.T) {
	r, options, path := motionAlone(t, "histograms"), Options{Features: t.TempDir()}, copyOf(t, sampleClip)
	first, copied := decodings(t, r, options, path), decodings(t, r, options, copyOf(t, path))
	must(0, os.WriteFile(path, must(os.ReadFile("testdata/clips/right/1.mp4")), 0o666))
	if changed := decodings(t, r, options, path); first != 1 || copied != 0 || changed != 1 {
		t.Errorf("decoded %d times, %d as a copy and %d once changed", first, copied, changed)
	}
}

func TestOnlyAFolderWithALimitDropsFeatures(t *testing.T) {
	r := motionAlone(t, "histograms") // 75 kB a clip
	for limit, want := range map[int64]int{0: 0, 200_000: 1} {
		options := Options{Features: t.TempDir(), FeatureLimit: limit}
		clips := must(filepath.Glob("testdata/clips/*/*"))
		for _, path := range clips {
			decodings(t, r, options, path)
		}
		if newest, oldest := decodings(t, r, options, clips[3]), decodings(t, r, options, clips[0]); newest != 0 || oldest != want {
			t.Errorf("with a limit of %d, the newest is decoded %d times and the oldest %d", limit, newest, oldest)
		}
	}
}

// dropChecksums makes a folder's records as release 0.3.0 wrote them.
func dropChecksums(dir string) {
	for _, path := range must(filepath.Glob(filepath.Join(dir, ".actionrec/features/records/*"))) {
		must(0, os.WriteFile(path, regexp.MustCompile(`,"crc32":\{.*?\}|,"reader":\d+`).ReplaceAll(must(os.ReadFile(path)), nil), 0o666))
	}
}

func TestDamagedFeaturesAreComputedAgain(t *testing.T) {
	r := quick(t, Choices{Frames: "resnet18", Flow: NoStream})
	for name, damage := range map[string]func([]byte){
		"nothing": nil, "zeroed": func(b []byte) { clear(b) }, "a lost block": func(b []byte) { clear(b[4096:8192]) },
		"a flipped bit": func(b []byte) { copy(b[5000:], "\x00\x00\x00\x7d") },
		"a NaN":         func(b []byte) { copy(b[5000:], "\x00\x00\xc0\x7f") },
	} {
		for _, old := range []bool{false, true} {
			dir, want := t.TempDir(), 0
			extract := func() Summary {
				return must(ExtractTo(t.Context(), dir, ExtractJob{Recipe: r}, Clips(sampleClip), BulkOptions{}))
			}
			if extract(); old {
				dropChecksums(dir)
			}
			path := filepath.Join(dir, "leftwards.mp4/frames.pool5.npy")
			whole := must(os.ReadFile(path))
			if data := must(os.ReadFile(path)); damage != nil {
				damage(data)
				must(0, os.WriteFile(path, data, 0o666))
				want = 1
			}
			if decodings(t, r, Options{Features: dir}, sampleClip) != want || extract().Made != want || !reflect.DeepEqual(must(os.ReadFile(path)), whole) {
				t.Errorf("%s, with no checksums %t: not computed %d times", name, old, want)
			}
		}
	}

	options := Options{Features: t.TempDir()}
	decodings(t, r, options, sampleClip)
	must(0, filepath.WalkDir(options.Features, func(path string, entry fs.DirEntry, _ error) error {
		if entry.IsDir() {
			return nil
		}
		return os.WriteFile(path, make([]byte, must(entry.Info()).Size()), 0o666)
	}))
	if decodings(t, r, options, sampleClip) != 1 {
		t.Error("a zeroed cache was used")
	}
}

func TestExtractedFeaturesServeVideosThatHaveMoved(t *testing.T) {
	r, dir, path := motionAlone(t, "histograms"), t.TempDir(), copyOf(t, sampleClip)
	must(ExtractTo(t.Context(), dir, ExtractJob{Recipe: r}, Clips(path), BulkOptions{}))
	moved := filepath.Join(t.TempDir(), "clip.mp4")
	if must(0, os.Rename(path, moved)); decodings(t, r, Options{Features: dir}, moved) != 0 {
		t.Error("it was decoded again")
	}
}

func TestFeaturesThatRelease030KeptAreStillRead(t *testing.T) {
	r, dir := quick(t, Choices{Classic: true, Frames: NoStream, Flow: NoStream, Motion: "histograms"}), t.TempDir()
	f, origin := must(newExtractor(t, r, Options{}).Extract(t.Context(), sampleClip)), must(store.OriginOf(video.Source{Path: sampleClip}))
	// That release gave this recipe's stream a store of this name, and each clip an entry named after its place.
	kept := must(store.Open(filepath.Join(dir, ".actionrec/kept/547c0280867a768e87d5008115ed89b0"), store.Kind{Name: "features"}, 0, nil))
	entry := must(kept.Claim(must(store.Key(origin.Place())), origin))
	staging := must(entry.Stage())
	must(0, npy.Save(filepath.Join(staging, "timestamps.npy"), f.Times, len(f.Times)))
	must(0, npy.Save(filepath.Join(staging, "motion.histograms.descriptor.npy"), f.Bags[0][0], 1, len(f.Bags[0][0])))
	must(0, entry.Commit())
	entry.Release()
	if decodings(t, r, Options{Features: dir}, sampleClip) != 0 {
		t.Error("it was decoded again")
	}
}

func TestOnlyWhatRelease030MisreadIsComputedAgain(t *testing.T) {
	r, in, out := motionAlone(t, "histograms"), t.TempDir(), t.TempDir()
	frames := func(name string, numbers ...string) string {
		for i, number := range numbers {
			testclip.FFmpeg(t, filepath.Join(in, name, number+".png"), "-i", sampleClip, "-ss", fmt.Sprint(float64(i)/10), "-frames:v", "1")
		}
		return filepath.Join(in, name)
	}
	tagged := testclip.FFmpeg(t, filepath.Join(in, "bt709.mp4"), "-i", sampleClip, "-colorspace", "bt709")
	clips := Clips(sampleClip, frames("counted", "9", "10", "11"), tagged, frames("timed", "0.0", "0.04", "0.2"))
	extract := func() Summary { return must(ExtractTo(t.Context(), out, ExtractJob{Recipe: r}, clips, BulkOptions{})) }
	extract()
	dropChecksums(out)
	for i, clip := range clips {
		if decodings(t, r, Options{Features: out}, clip.Path) != i/2 {
			t.Errorf("%s is not decoded %d times for training", clip.Path, i/2)
		}
	}
	if first, second := extract(), extract(); first != (Summary{Made: 2, Kept: 2}) || second != (Summary{Kept: 4}) {
		t.Errorf("%+v, and then %+v", first, second)
	}
}

func TestAFolderRecoversFromAPowerFailure(t *testing.T) {
	for _, lost := range []string{"records/*", "settings.json"} {
		dir := t.TempDir()
		extract := func(samples int) (Summary, error) {
			job := ExtractJob{Recipe: motionAlone(t, "histograms")}
			job.Recipe.Samples = samples
			return ExtractTo(t.Context(), dir, job, Clips(sampleClip), BulkOptions{})
		}
		must(extract(2))
		private := filepath.Join(dir, ".actionrec/features")
		must(0, os.Truncate(must(filepath.Glob(filepath.Join(private, lost)))[0], 0))
		must(0, os.MkdirAll(filepath.Join(private, "staging/123/half"), 0o777))
		_, others := extract(3)
		if summary := must(extract(2)); others == nil || summary.Failed > 0 || len(must(os.ReadDir(filepath.Join(private, "staging")))) > 0 {
			t.Errorf("without %s: %+v, and with other settings %v", lost, summary, others)
		}
	}
}
