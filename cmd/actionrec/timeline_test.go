package main

import (
	"bytes"
	"encoding/json"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"actionrec"
	"actionrec/decode"
	"actionrec/internal/answer"
	"actionrec/internal/testclip"
	"actionrec/video"
)

func segmentsOf(t *testing.T, arguments ...string) []actionrec.Segment {
	t.Helper()
	out, _ := command(t, 0, append([]string{"classify", "--timeline", "--json"}, arguments...)...)
	var line struct{ Segments []actionrec.Segment }
	must(0, json.Unmarshal([]byte(out), &line))
	return line.Segments
}

func TestATimelineInEachForm(t *testing.T) {
	model, video := routine(t)
	got := segmentsOf(t, video, "-m", model)
	if len(got) != 3 || got[0].Start != 0 || got[2].End != 12 {
		t.Fatalf("%+v", got)
	}
	for i, label := range []string{"squats", actionrec.Unknown, markup} {
		if s := got[i]; s.Label != label || math.Abs(s.Start-4*float64(i)) > 0.8 || s.Probability < 0.5 || (i > 0 && s.Start != got[i-1].End) {
			t.Errorf("segment %d: %+v", i, s)
		}
	}
	notKept := testclip.FFmpeg(t, filepath.Join(t.TempDir(), "copy.mp4"), "-i", video, "-c", "copy", "-metadata", "title=copy")
	if one := segmentsOf(t, notKept, "-m", model, "--threads", "1"); !reflect.DeepEqual(one, got) {
		t.Errorf("on one thread: %+v", one)
	}
	subtitles, _ := command(t, 0, "classify", "--vtt", video, "-m", model)
	if !regexp.MustCompile(`^WEBVTT\n\n00:00:00.000 --> 00:00:0\d.\d{3}\nsquats \d+%\n\n.*\nunknown \d+%\n\n.* --> 00:00:12.000\n&lt;i&gt;waving &amp; --&gt; \d+%\n$`).MatchString(subtitles) {
		t.Error(subtitles)
	}
	list := put(filepath.Join(t.TempDir(), "list.csv"), []byte("path,start,end\n"+video+",5,11\n"))
	text, _ := command(t, 0, "classify", "--timeline", "--no-reject", list, "-m", model)
	if !strings.Contains(text, ":\n  00:00:05.000  ") || !strings.Contains(text, "  00:00:11.000 ") || strings.Contains(text, "unknown") {
		t.Error(text)
	}
}

func TestAnnotatingKeepsTheTimingAndSparesOtherFiles(t *testing.T) {
	model, routineClip := routine(t)
	t.Chdir(t.TempDir())
	uneven := testclip.FFmpeg(t, "uneven.mp4", "-i", routineClip, "-t", "4", "-vf", `select=lt(t\,3)+not(mod(n\,3))`, "-fps_mode", "vfr")
	for range 2 { // its own file it may replace
		command(t, 0, "classify", uneven, "-m", model, "--annotate", "out.mp4")
	}
	corner := func(path string) (duration float64, bright int) {
		must(0, decode.InProcess(t.Context(), video.Source{Path: path}, []video.Plan{{Samples: 1, Colour: []video.Size{{}}}}, video.Threads{}, func(s video.Sample) error {
			duration = s.End
			for y := 96; y < 112; y++ {
				for _, value := range s.Colour[0].Pix[3*160*y:][:3*50] {
					bright += int(value) / 200
				}
			}
			return nil
		}))
		return duration, bright
	}
	before, dark := corner(uneven)
	if after, lettered := corner("out.mp4"); math.Abs(after-before) > 0.05 || dark > 0 || lettered < 30 {
		t.Errorf("%.2f s became %.2f s, and %d bright values %d", before, after, dark, lettered)
	}

	original := must(os.ReadFile(uneven))
	for _, arguments := range [][]string{{"--annotate", uneven, routineClip}, {"--annotate", "out.mp4", "out.mp4"}, {"--explain", uneven, routineClip}} {
		if _, errOut := command(t, 1, append([]string{"classify"}, arguments...)...); !strings.Contains(errOut, arguments[1]+": ") {
			t.Error(errOut)
		}
	}
	command(t, 2, "classify", "--annotate", "two.mp4", routineClip, uneven)
	if left := must(os.ReadDir(".")); len(left) != 2 || !bytes.Equal(original, must(os.ReadFile(uneven))) {
		t.Errorf("files: %v", left)
	}
}

func TestEvidenceRanksTheActionFirst(t *testing.T) {
	model, _ := routine(t)
	t.Chdir(t.TempDir())
	action, other := acts(11, 3, "squats").Paint, testclip.Shape(1, 0.3, 0.3, 0.5, 0.03, 0)
	video := testclip.Clip{Frames: 125, Paint: func(x, y, seconds float64) float64 {
		if seconds < 2 {
			return other(x, y, seconds)
		}
		return action(x, y, seconds-2)
	}}.Write(t, "spliced.mp4")
	for _, flags := range [][]string{{"-m", model}, {"--labels", "a white stick figure"}} {
		run := func(more ...string) (line answer.Answer) {
			out, _ := command(t, 0, slices.Concat([]string{"classify", "--json", video}, flags, more)...)
			must(0, json.Unmarshal([]byte(out), &line))
			return line
		}
		plain, explained := run(), run("--explain", "why.png")
		var right, pairs float64
		for _, inside := range explained.Evidence {
			for _, outside := range explained.Evidence {
				if inside.Time >= 2 && outside.Time < 2 {
					if pairs++; inside.Score > outside.Score {
						right++
					}
				}
			}
		}
		picture := must(png.DecodeConfig(bytes.NewReader(must(os.ReadFile("why.png")))))
		if !(right/pairs >= 0.8) || !slices.Equal(plain.Top, explained.Top) || plain.Evidence != nil || picture.Width < 600 {
			t.Errorf("%q: AUC %.2f, %+v, %+v", flags, right/pairs, explained, picture)
		}
	}
}

func TestAnnotatingShortensALeapOfTheClock(t *testing.T) {
	inFolderOfClips(t)
	command(t, 0, strings.Fields("train clips -o quick.model --features kept"+quickRecipe)...)
	testclip.FFmpeg(t, "leap.mkv", "-f", "lavfi", "-i", "testsrc2=s=64x48:d=2", "-vf", `setpts=PTS+gte(N\,25)*86400/TB`, "-fps_mode", "vfr")
	command(t, 0, "classify", "leap.mkv", "-m", "quick.model", "--annotate", "out.mp4")
	annotated := must(decode.Open(video.Source{Path: "out.mp4"}, 1))
	defer annotated.Close()
	if seconds := annotated.Duration(); math.Abs(seconds-7) > 0.1 {
		t.Errorf("it lasts %g s", seconds)
	}
}
