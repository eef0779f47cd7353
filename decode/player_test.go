package decode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"actionrec/video"
)

var perSecond = Plan{Rate: 5, Colour: testPlan.Colour, Pairs: 5, Interval: 0.04, Grey: testPlan.Grey}

func mustCollect(t *testing.T, source Source, plan Plan) []Sample {
	t.Helper()
	samples, err := collect(t, source, plan)
	if err != nil {
		t.Fatal(err)
	}
	return samples
}

// checkTimes holds every frame of every kind of plan to the time that its number should have. It returns the gaps of a timeline.
func checkTimes(t *testing.T, path string, frames int, timeOf func(number int) float64) (gaps [][2]float64) {
	t.Helper()
	for _, plan := range []Plan{testPlan, everyFrame, perSecond} {
		samples := mustCollect(t, Source{Path: path}, plan)
		if plan.EveryFrame && len(samples) != frames {
			t.Errorf("%d frames, not %d", len(samples), frames)
		}
		gaps = nil
		for _, s := range samples {
			if first := s.Stack[0]; math.Abs(first.Time-timeOf(numberOf(first))) > 0.003 {
				t.Fatalf("frame %d is at %.3f s, not %.3f", numberOf(first), first.Time, timeOf(numberOf(first)))
			}
			if s.Gap != [2]float64{} {
				gaps = append(gaps, [2]float64{math.Round(100*s.Gap[0]) / 100, math.Round(100*s.Gap[1]) / 100})
			}
		}
	}
	return gaps
}

// delayed puts off the frames from one on by some seconds.
func delayed(from int, seconds float64) (options string, timeOf func(int) float64) {
	return fmt.Sprintf(`-vf setpts=N+gte(N\,%d)*%g -fps_mode passthrough `, from, 25*seconds), func(number int) float64 {
		if number >= from {
			return float64(number)/25 + seconds
		}
		return float64(number) / 25
	}
}

func TestMissingFramesAreAPause(t *testing.T) {
	for _, c := range []struct {
		name, codec string
		frames      int
	}{{"a.mkv", "libx264", 100}, {"a.flv", "libx264", 100}, {"a.ts", "libx264", 100}, {"a.avi", "mpeg4 -q:v 2", 100}, {"long.mkv", "libx264 -g 50", 1500}} {
		t.Run(c.name, func(t *testing.T) {
			from := c.frames * 6 / 10
			options, timeOf := delayed(from, 2)
			path := counter(25, c.frames, options+"-c:v "+c.codec).Write(t, filepath.Join(t.TempDir(), c.name))
			if gaps := checkTimes(t, path, c.frames, timeOf); gaps != nil {
				t.Errorf("gaps %v", gaps)
			}
			held := mustCollect(t, Source{Path: path}, perSecond)[from/5+5]
			if numberOf(held.Stack[0]) != from-1 || held.Stack[1].Gray != held.Stack[0].Gray || math.Abs(held.Time-timeOf(from)+0.9) > 0.03 {
				t.Errorf("at %.2f s it shows frame %d", held.Time, numberOf(held.Stack[0]))
			}
		})
	}
}

// A recorder's file has whole seconds and, within each, milliseconds. One that starts mid-second seems to pause.
func TestARecordersFileIsRead(t *testing.T) {
	var file []byte
	for i, frame := range accessUnits(t, 100) {
		ms, kind, extra := 920+40*i, byte(0xfc), []byte(nil)
		if i%25 == 0 {
			kind, extra = 0xfd, []byte{0x80, 0, 128 / 8, 48 / 8, 0x81, 0, 8, 25}
		}
		size := uint32(24 + len(extra) + len(frame) + 8)
		file, _ = binary.Append(append(file, 'D', 'H', 'A', 'V', kind, 0, 0, 0), binary.LittleEndian, []uint32{
			uint32(i), size, uint32(24<<26 | 5<<22 | 6<<17 | ms/1000), uint32(ms | len(extra)<<16),
		})
		file = binary.LittleEndian.AppendUint32(slices.Concat(file, extra, frame, []byte("dhav")), size)
	}
	_, timeOf := delayed(2, 0.92)
	checkTimes(t, write(t, filepath.Join(t.TempDir(), "a.dav"), string(file)), 100, timeOf)
}

// accessUnits returns numbered frames of H.264, with a key frame each second.
func accessUnits(t *testing.T, frames int) (units [][]byte) {
	const delimiter = "\x00\x00\x00\x01\x09"
	raw := read(t, counter(25, frames, "-bf 0 -g 25 -sc_threshold 0 -x264-params aud=1").Write(t, filepath.Join(t.TempDir(), "a.h264")))
	for _, unit := range bytes.Split(raw, []byte(delimiter))[1:] {
		units = append(units, append([]byte(delimiter), unit...))
	}
	return units
}

func read(t *testing.T, path string) []byte {
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestALeapIsAGapWithNoSamples(t *testing.T) {
	for _, c := range []struct {
		name         string
		frames, from int
		leap         float64
	}{
		{"day.mov", 100, 50, 86400}, {"day.mkv", 100, 50, 86400}, {"day.flv", 100, 50, 86400}, {"day.ts", 100, 50, 86400},
		{"pause.mp4", 100, 50, 30}, {"recorder.ts", 700, 350, 20}, {"long.mkv", 1500, 900, 700}, {"long.mp4", 1500, 900, 700}, {"last.mkv", 50, 49, 3600},
	} {
		t.Run(c.name, func(t *testing.T) {
			options, timeOf := delayed(c.from, c.leap)
			// FFmpeg writes these containers wrongly where B-frames cross a leap, and gives their last frame no duration.
			if extension := filepath.Ext(c.name); extension != ".mkv" && extension != ".ts" {
				options += "-bf 0 -bsf:v setts=duration=0.04/TB "
			}
			path := counter(25, c.frames, options+"-c:v libx264 -g 40").Write(t, filepath.Join(t.TempDir(), c.name))
			want := [2]float64{float64(c.from) / 25, timeOf(c.from)}
			if gaps := checkTimes(t, path, c.frames, timeOf); !slices.Equal(gaps, [][2]float64{want}) || !ReadDifferentlyBefore(Source{Path: path}) {
				t.Errorf("gaps %v, not %v, or it counts as unchanged", gaps, want)
			}
			for i, s := range mustCollect(t, Source{Path: path}, testPlan) {
				number := int(math.Round((float64(i)+0.5)*float64(c.frames)/25 - 0.47))
				if span := s.Stack[len(s.Stack)-1].Time - s.Stack[0].Time; min(math.Abs(s.Time-timeOf(number-1)), math.Abs(s.Time-timeOf(number))) > 0.041 || span > 0.21 {
					t.Fatalf("sample %d is at %.2f s, not %.2f, and spans %.2f s", i, s.Time, timeOf(number), span)
				}
			}
			if _, err := collect(t, Source{Path: path, Start: want[0] + 1, End: want[1] - 1}, testPlan); err == nil || !strings.Contains(err.Error(), "no footage") {
				t.Errorf("a stretch in the gap: %v", err)
			}
		})
	}
}

func TestALatePictureKeepsAPlayersClock(t *testing.T) {
	dir := t.TempDir()
	silent := counter(25, 100, "").Write(t, filepath.Join(dir, "silent.mp4"))
	for _, name := range []string{"a.mp4", "a.mkv", "a.ts"} {
		path := generate(t, filepath.Join(dir, name), "-itsoffset 1.2 -i "+silent+" -f lavfi -i sine=d=5:r=48000 -c:v copy -c:a "+map[string]string{"a.mp4": "aac", "a.mkv": "flac", "a.ts": "s302m -ac 2 -strict -2"}[name])
		if gaps := checkTimes(t, path, 100, func(n int) float64 { return 1.2 + float64(n)/25 }); !slices.Equal(gaps, [][2]float64{{0, 1.2}}) || !ReadDifferentlyBefore(Source{Path: path}) {
			t.Errorf("%s: gaps %v, or it counts as unchanged", name, gaps)
		}
		if first := mustCollect(t, Source{Path: path, Start: 2, End: 3}, everyFrame)[0]; numberOf(first.Stack[0]) != 20 || first.Gap[1] != 0 {
			t.Errorf("%s: a stretch from 2 s starts at frame %d", name, numberOf(first.Stack[0]))
		}
	}
}

func TestACaptureStartsAtItsFirstWholePicture(t *testing.T) {
	for _, options := range []string{"libx264 -bf 0 -x264-params intra-refresh=1:keyint=20", "libx264 -x264-params open-gop=1:keyint=22:b-adapt=0", "libx265 -x265-params keyint=22:log-level=none", "mpeg2video -bf 2 -q:v 2"} {
		path := rewrite(t, counter(25, 300, "-c:v "+options).Write(t, filepath.Join(t.TempDir(), "a.ts")), func(b []byte) []byte { return b[len(b)/188/6*188:] })
		all := mustCollect(t, Source{Path: path}, everyFrame)
		first := numberOf(all[0].Stack[0])
		if first < 40 || first > 100 || math.Abs(all[0].End-float64(300-first)/25) > 0.001 {
			t.Fatalf("%s: it starts at frame %d, and lasts %.2f s", options, first, all[0].End)
		}
		checkTimes(t, path, 300-first, func(n int) float64 { return float64(n-first) / 25 })
	}
}

// joined returns a file of numbered frames, a second or more at each size.
func joined(t *testing.T, name, options string, seconds int, sizes ...string) string {
	dir, list := t.TempDir(), ""
	whole := counter(25, 25*seconds*len(sizes), "").Write(t, filepath.Join(dir, "whole.mp4"))
	for i, size := range sizes {
		list += "file " + generate(t, filepath.Join(dir, fmt.Sprint(i, name)), fmt.Sprintf("-ss %d -t %d -i %s -s %s %s", i*seconds, seconds, whole, size, options)) + "\n"
	}
	return generate(t, filepath.Join(dir, name), "-f concat -safe 0 -i "+write(t, filepath.Join(dir, "list"), list)+" -c copy")
}

func TestTheSizeMayChange(t *testing.T) {
	for _, c := range []struct {
		name, options string
		seconds       int
	}{
		{"vp8.webm", "-c:v libvpx -deadline realtime", 1}, {"vp9.webm", "-deadline realtime", 1}, {"av1.mkv", "-c:v libaom-av1 -usage realtime -cpu-used 8", 1},
		{"h264.ts", "-c:v libx264", 1}, {"hevc.ts", "-c:v libx265 -preset ultrafast -x265-params log-level=none", 1}, {"jpeg.avi", "-c:v mjpeg -q:v 2", 1}, {"mpeg4.ts", "-c:v mpeg4 -q:v 2", 1}, {"sorenson.flv", "-q:v 2", 1},
		{"long.mkv", "-c:v libx264 -preset superfast -g 50 -x264-params repeat-headers=1", 7},
		{"hevc.mkv", "-c:v libx265 -preset ultrafast -x265-params log-level=none:repeat-headers=1", 1},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := joined(t, c.name, c.options, c.seconds, "128x48", "256x96", "256x96", "192x72")
			checkTimes(t, path, 100*c.seconds, func(n int) float64 { return float64(n) / 25 })
			for _, s := range mustCollect(t, Source{Path: path}, Plan{Samples: 4, Colour: []Size{{}}}) {
				if s.Colour[0].Width != 256 || s.Colour[0].Height != 96 {
					t.Errorf("a frame is %dx%d, and not of the size that lasts longest", s.Colour[0].Width, s.Colour[0].Height)
				}
			}
		})
	}
}

// libvpx shrinks its frames where it is short of bits, with no key frame. FFmpeg's own scaling is the reference.
func TestVP9MayShrinkAtAnyFrame(t *testing.T) {
	dir := t.TempDir()
	raw, path := generate(t, filepath.Join(dir, "a.y4m"), "-f lavfi -i testsrc2=s=640x480:d=3.2 -pix_fmt yuv420p"), filepath.Join(dir, "a.webm")
	options := "-q --codec=vp9 --rt --cpu-used=8 --passes=1 --end-usage=cbr --target-bitrate=30 --lag-in-frames=0 --resize-allowed=1 --max-q=52 -o"
	encoder := exec.Command(filepath.Join(filepath.Dir(os.Getenv("FFMPEG")), "vpxenc"), append(strings.Fields(options), path, raw)...)
	if output, err := encoder.CombinedOutput(); err != nil {
		t.Fatal(err, string(output))
	}
	own := read(t, generate(t, filepath.Join(dir, "own.rgb"), "-i "+path+" -noautoscale -pix_fmt gray"))
	want := read(t, generate(t, filepath.Join(dir, "last.rgb"), "-i "+path+" -ss 3.16 -pix_fmt rgb24"))
	samples := mustCollect(t, Source{Path: path, Start: 3.12}, Plan{EveryFrame: true, Colour: []Size{{}}})
	if got := samples[1].Colour[0].Pix; len(own) >= 80*640*480 || len(got) != len(want) || meanDifference(got, want) > 2 || !ReadDifferentlyBefore(Source{Path: path}) {
		t.Errorf("it did not shrink, or its last frame is out by %.1f", meanDifference(got, want))
	}
}

func meanDifference(a, b []byte) (mean float64) {
	for i := range min(len(a), len(b)) {
		mean += math.Abs(float64(a[i])-float64(b[i])) / float64(len(a))
	}
	return mean
}

func TestOneWrongTimestampMovesNoOtherFrame(t *testing.T) {
	path := counter(25, 200, `-c:v libx264 -bf 0 -g 50`).Write(t, filepath.Join(t.TempDir(), "a.flv"))
	rewrite(t, path, func(b []byte) []byte {
		b[bytes.Index(b, []byte{0, 0x09, 0x60, 0, 0, 0, 0, 0x27})] = 9 // the top byte of 2400 ms
		return b
	})
	for i, s := range mustCollect(t, Source{Path: path}, testPlan)[:24] {
		if number := numberOf(s.Stack[0]); math.Abs(25*s.Stack[0].Time-float64(number)) > 0.01 || math.Abs(float64(number-8*i)) > 3 {
			t.Fatalf("sample %d has frame %d at %.2f s", i, number, s.Stack[0].Time)
		}
	}
}

func TestAFrameOfAnotherShapeGetsBars(t *testing.T) {
	path := joined(t, "a.ts", "-c:v libx264 -bsf:v h264_metadata=sample_aspect_ratio=1/1", 1, "128x48", "128x48", "64x48")
	row := mustCollect(t, Source{Path: path}, everyFrame)[60].Stack[0].Pix[24*128:][:128]
	if slices.Max(row[:32]) != 0 || slices.Max(row[96:]) != 0 || slices.Min(row[32:96]) < 30 {
		t.Errorf("a row is %v", row)
	}
}

func TestTheTrackIsThePlayers(t *testing.T) {
	dir := t.TempDir()
	inputs := " -i " + counter(25, 50, "").Write(t, filepath.Join(dir, "main.mp4")) + " -map 0 -map 1 -c:v:1 copy "
	const second, cover = "-f lavfi -i testsrc2=s=320x240:d=2", "-f lavfi -i testsrc2=s=320x240:d=0.04"
	for name, options := range map[string]string{
		"default.mkv": second + inputs + "-disposition:v:0 0 -disposition:v:1 default",
		"default.mp4": second + inputs + "-disposition:v:0 0 -disposition:v:1 default",
		"cover.mkv":   cover + inputs + "-c:v:0 mjpeg -disposition:v:0 default -disposition:v:1 0",
		"cover.mov":   cover + inputs + "-c:v:0 png",
		"flagged.mp4": cover + inputs + "-c:v:0 png -disposition:v:0 attached_pic",
	} {
		t.Run(name, func(t *testing.T) {
			checkTimes(t, generate(t, filepath.Join(dir, name), options), 50, func(n int) float64 { return float64(n) / 25 })
		})
	}
	if _, err := collect(t, Source{Path: generate(t, filepath.Join(dir, "song.mkv"), cover+" -f lavfi -i sine=d=3 -c:v mjpeg")}, testPlan); !errors.Is(err, video.ErrAudioOnly) {
		t.Errorf("sound with a cover: %v", err)
	}
}

var plainSwatches = [][3]float64{{0, 0, 0}, {8, 8, 8}, {128, 128, 128}, {247, 247, 247}, {200, 40, 40}, {0, 255, 0}, {40, 60, 200}, {220, 170, 140}}

// swatchError encodes the swatches, each as signal gives it from 0 to 1, and returns the largest error in what is read of them.
func swatchError(t *testing.T, name, options string, signal func([3]float64) [3]float64, swatches [][3]float64) (worst float64) {
	var pixels []byte
	for i := range 2 * 128 * 16 {
		for _, value := range signal(swatches[i%128/16]) {
			pixels = binary.LittleEndian.AppendUint16(pixels, uint16(65535*value+0.5))
		}
	}
	dir := t.TempDir()
	path := generate(t, filepath.Join(dir, name), "-f rawvideo -pix_fmt rgb48le -s 128x16 -i "+write(t, filepath.Join(dir, "raw"), string(pixels))+" "+options)
	s := mustCollect(t, Source{Path: path}, Plan{Samples: 1, Colour: []Size{{}}, Pairs: 1, Interval: 0.04})[0]
	for i, want := range swatches {
		worst = max(worst, math.Abs(float64(s.Stack[0].GrayAt(16*i+8, 8).Y)-(0.299*want[0]+0.587*want[1]+0.114*want[2])))
		for channel, value := range s.Colour[0].Pix[3*(8*128+16*i+8):][:3] {
			worst = max(worst, math.Abs(float64(value)-want[channel]))
		}
	}
	if want := !strings.Contains(options, "bt470:out_range=tv"); ReadDifferentlyBefore(Source{Path: path}) != want {
		t.Errorf("%s: it counts as changed: %v", options, !want)
	}
	return worst
}

func TestColourFollowsTheStream(t *testing.T) {
	plain := func(c [3]float64) [3]float64 { return [3]float64{c[0] / 255, c[1] / 255, c[2] / 255} }
	for _, c := range []struct{ name, matrix, levels, codec string }{
		{"a.mp4", "bt470bg", "tv", "libx264 -qp 0 -pix_fmt yuv420p"}, {"a.mp4", "bt709", "tv", "libx264 -qp 0 -pix_fmt yuv420p"},
		{"a.ts", "bt709", "pc", "libx264 -qp 0 -pix_fmt yuv420p"}, {"a.webm", "bt470bg", "pc", "libvpx-vp9 -lossless 1 -pix_fmt yuv420p"},
		{"a.mp4", "bt470bg", "pc", "libx264 -qp 0 -pix_fmt yuv420p10le"}, {"a.mkv", "bt709", "tv", "libx265 -x265-params lossless=1:log-level=none -pix_fmt yuv420p10le"},
		{"a.mkv", "bt2020nc", "tv", "libaom-av1 -crf 0 -pix_fmt yuv420p10le"}, {"a.mov", "bt709", "tv", "prores"}, {"a.mkv", "bt709", "pc", "ffv1 -pix_fmt yuv444p"},
	} {
		options := fmt.Sprintf("-vf scale=out_color_matrix=%s:out_range=%s -colorspace %s -color_range %[2]s -c:v %[4]s", strings.TrimRight(c.matrix, "bgnc"), c.levels, c.matrix, c.codec)
		if worst := swatchError(t, c.name, options, plain, plainSwatches); worst > 4 {
			t.Errorf("%v: out by %.0f levels", c, worst)
		}
	}
}

// The signals are those of BT.2100 for an ordinary picture at BT.2408's white, dimmed to stay below the roll-off.
func TestHighDynamicRangeLooksOrdinary(t *testing.T) {
	const dimmed = 0.7
	var swatches [][3]float64
	for _, c := range plainSwatches {
		swatches = append(swatches, [3]float64{dimmed * c[0], dimmed * c[1], dimmed * c[2]})
	}
	swatches[5] = [3]float64{90, 160, 80} // 8 bits of PQ cannot place a colour on the edge of the gamut
	light := func(c [3]float64) (wide [3]float64) {
		for i, row := range [3][3]float64{{0.6274, 0.3293, 0.0433}, {0.0691, 0.9195, 0.0114}, {0.0164, 0.088, 0.8956}} {
			for j, weight := range row {
				wide[i] += 203 * weight * math.Pow(c[j]/255, 2.4)
			}
		}
		return wide
	}
	for curve, signal := range map[string]func(nits, luminance float64) float64{
		"smpte2084": func(nits, _ float64) float64 {
			y := math.Pow(nits/10000, 0.1593017578125)
			return math.Pow((0.8359375+18.8515625*y)/(1+18.6875*y), 78.84375)
		},
		"arib-std-b67": func(nits, luminance float64) float64 {
			scene := nits / 1000 * math.Pow(max(luminance, 1e-9)/1000, -0.2/1.2)
			if scene <= 1.0/12 {
				return math.Sqrt(3 * scene)
			}
			return 0.17883277*math.Log(12*scene-0.28466892) + 0.55991073
		},
	} {
		options := "-vf scale=out_color_matrix=bt2020,setparams=color_primaries=bt2020:color_trc=" + curve + " -colorspace bt2020nc -c:v libx265 -x265-params lossless=1:log-level=none -pix_fmt yuv420p10le"
		worst := swatchError(t, "a.mp4", options, func(c [3]float64) [3]float64 {
			l := light(c)
			y := 0.2627*l[0] + 0.678*l[1] + 0.0593*l[2]
			return [3]float64{signal(l[0], y), signal(l[1], y), signal(l[2], y)}
		}, swatches)
		if worst > 8 {
			t.Errorf("%s: out by %.0f levels", curve, worst)
		}
	}
}

func TestALongDownloadCutShortIsTruncated(t *testing.T) {
	dir := t.TempDir()
	whole := generate(t, filepath.Join(dir, "whole.mp4"), "-f lavfi -i testsrc2=s=64x48:d=120 -c:v libx264 -preset ultrafast -g 50")
	for name, options := range map[string]string{
		"a.mp4": "-movflags faststart", "fragments.mp4": "-movflags frag_keyframe+empty_moov", "a.mkv": "", "a.avi": "", "a.flv": "", "a.asf": "",
	} {
		path := generate(t, filepath.Join(dir, name), "-i "+whole+" -c copy "+options)
		if _, err := collect(t, Source{Path: path}, testPlan); err != nil {
			t.Error(err)
		}
		rewrite(t, path, func(b []byte) []byte {
			frames, _, _ := bytes.Cut(b, []byte("idx1")) // an AVI's index is a tenth of this one
			return frames[:len(frames)*975/1000]
		})
		if _, err := collect(t, Source{Path: path}, testPlan); !errors.Is(err, video.ErrTruncated) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOrdinaryFilesCountAsUnchanged(t *testing.T) {
	for name, options := range map[string]string{"a.mp4": "", "a.avi": "-c:v mpeg4 -bf 2", "h264.avi": "-c:v libx264", "a.webm": "-deadline realtime", "a.ts": "-c:v libx264", "a.gif": "-an", "jpeg.avi": "-c:v mjpeg"} {
		if path := generate(t, filepath.Join(t.TempDir(), name), "-f lavfi -i testsrc2=s=64x48:d=2 -f lavfi -i sine=d=2 "+options); ReadDifferentlyBefore(Source{Path: path}) {
			t.Errorf("%s counts as changed", name)
		}
	}
}

func TestEveryKindOfCodecIsCarried(t *testing.T) {
	for name, options := range map[string]string{
		"raw.avi": "-c:v rawvideo -pix_fmt bgr24", "raw.y4m": "", "huffyuv.avi": "-c:v huffyuv -pix_fmt yuv422p", "screen.mov": "-c:v qtrle -pix_fmt rgb24",
		"palette.avi": "-c:v msrle -pix_fmt pal8", "a.apng": "-pix_fmt gray", "mpeg2.mov": "-c:v mpeg2video -bf 2 -q:v 2", "h264.mpg": "-c:v libx264",
	} {
		t.Run(name, func(t *testing.T) {
			checkTimes(t, counter(25, 40, options).Write(t, filepath.Join(t.TempDir(), name)), 40, func(n int) float64 { return float64(n) / 25 })
		})
	}
}

func FuzzParsers(f *testing.F) {
	for _, seed := range []string{"RIFF\x10\x00\x00\x00AVI ", ebmlHeader + "\x81\x00" + matroskaSegment + "\x01", "\x00\x00\x00\x01mdat", "\x00\x00\x00\x02\x65\x88", "\x00\x00\x01\x26\x01"} {
		f.Add([]byte(seed), "\x01\x64\x00\x1f\xff")
	}
	f.Fuzz(func(t *testing.T, data []byte, setUp string) {
		if lacksBytes(bytes.NewReader(data), int64(len(data))) && len(data) < 8 {
			t.Error("a file with no header declares a size")
		}
		if size := new(vp9Sizes).see(data); min(size.X, size.Y) < 0 || max(size.X, size.Y) > 1<<16 {
			t.Errorf("size %v", size)
		}
		for _, codec := range []string{"h264", "hevc", "mpeg4"} {
			if r := roleOf(codec, setUp, data); r.fresh && isFalseKey(codec, &packet{data: data, setUp: setUp}) {
				t.Errorf("%s: %+v", codec, r)
			}
		}
	})
}
