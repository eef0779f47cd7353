package decode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"actionrec/internal/testclip"
	"actionrec/video"
)

func rewrite(t testing.TB, path string, change func([]byte) []byte) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, change(data), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func write(t testing.TB, path, text string) string {
	return rewrite(t, path, func([]byte) []byte { return []byte(text) })
}

func generate(t testing.TB, path, options string) string {
	return testclip.FFmpeg(t, path, strings.Fields(options)...)
}

const pattern = "-f lavfi -i testsrc2=s=160x120:d=4 "

func TestBadFilesAreNamedWithTheirCause(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	cut := func(name, options string) string {
		return rewrite(t, generate(t, in(name), options), func(b []byte) []byte { return b[:len(b)*6/10] })
	}
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a file made a request") }))
	defer server.Close()
	if err := syscall.Mkfifo(in("pipe.mp4"), 0o666); err != nil {
		t.Fatal(err)
	}
	generate(t, in("good.mp4"), pattern)
	picture := generate(t, in("frame1.png"), pattern+"-frames:v 1")

	for path, want := range map[string]error{
		in("missing.mp4"):             fs.ErrNotExist,
		server.URL + "/a.mp4":         fs.ErrNotExist,
		in("frame%d.png"):             fs.ErrNotExist,
		dir:                           video.ErrNotVideo,
		in("pipe.mp4"):                video.ErrNotVideo,
		picture:                       video.ErrNotVideo,
		write(t, in("empty.mp4"), ""): video.ErrEmpty,
		write(t, in("notes.txt"), strings.Repeat("Some words.\n", 5000)):                                 video.ErrNotVideo,
		write(t, in("page.mp4"), "<html><body>404</body></html>"):                                        video.ErrNotVideo,
		write(t, in("list.mp4"), "ffconcat version 1.0\nfile good.mp4\n"):                                video.ErrNotVideo,
		write(t, in("live.m3u8"), "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n"+server.URL+"/a.ts\n"): video.ErrNotVideo,
		generate(t, in("one-frame.mp4"), pattern+"-frames:v 1"):                                          video.ErrNotVideo,
		generate(t, in("sound.mp4"), "-f lavfi -i sine=d=1"):                                             video.ErrAudioOnly,
		generate(t, in("sound.wav"), "-f lavfi -i sine=d=1"):                                             video.ErrAudioOnly,
		generate(t, in("sound.ts"), "-f lavfi -i sine=d=1"):                                              video.ErrAudioOnly,
		generate(t, in("cover.mp3"), "-f lavfi -i sine=d=1 -i "+picture+" -map 0 -map 1 -c:v copy"):      video.ErrAudioOnly,
		generate(t, in("strip.mp4"), "-f lavfi -i testsrc2=s=1600x16:d=1"):                               video.ErrTooLarge,
		cut("index-last.mp4", pattern):                                                                   video.ErrTruncated,
		cut("index-first.mp4", pattern+"-movflags faststart"):                                            video.ErrTruncated,
		cut("timecode.mov", pattern+"-movflags faststart -timecode 00:00:00:00"):                         video.ErrTruncated,
		cut("cut.avi", pattern):                                                   video.ErrTruncated,
		cut("cut.mkv", pattern):                                                   video.ErrTruncated,
		cut("late.flv", pattern+"-output_ts_offset 100"):                          video.ErrTruncated,
		cut("late.mkv", pattern+"-output_ts_offset 100"):                          video.ErrTruncated,
		cut("cut.flv", pattern):                                                   video.ErrTruncated,
		cut("long.mp4", "-f lavfi -i testsrc2=s=64x48:d=100 -movflags faststart"): video.ErrTruncated,
		cut("long.mkv", "-f lavfi -i testsrc2=s=64x48:d=100"):                     video.ErrTruncated,
		cut("long.avi", "-f lavfi -i testsrc2=s=64x48:d=100"):                     video.ErrTruncated,
		rewrite(t, generate(t, in("zeroed.mp4"), pattern+"-movflags faststart"), func(b []byte) []byte { clear(b[len(b)/2:]); return b }): video.ErrDamaged,
	} {
		_, _, err := sampleAll(t, path, testPlan)
		if !errors.Is(err, want) || !strings.HasPrefix(err.Error(), path+": ") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %q", path, err, want)
		}
	}
}

func TestIntactOddFilesAreNotRefused(t *testing.T) {
	dir := t.TempDir()
	in := func(name string) string { return filepath.Join(dir, name) }
	recount := func(name string, frames uint32) string {
		return rewrite(t, generate(t, in(name), pattern), func(b []byte) []byte {
			binary.LittleEndian.PutUint32(b[bytes.Index(b, []byte("avih"))+24:], frames)
			binary.LittleEndian.PutUint32(b[bytes.Index(b, []byte("strh"))+40:], frames)
			return b
		})
	}
	const holdLast = `-bf 0 -bsf:v setts=duration=if(eq(N\,99)\,20/TB\,DURATION)`
	for _, path := range []string{
		generate(t, in("longer-sound.mkv"), pattern+"-f lavfi -i sine=d=12"),
		generate(t, in("longer-sound.mp4"), pattern+"-f lavfi -i sine=d=12"),
		generate(t, in("longer-sound.wmv"), pattern+"-f lavfi -i sine=d=12"),
		generate(t, in("held.mp4"), pattern+holdLast),
		generate(t, in("held.mkv"), pattern+holdLast),
		generate(t, in("late.mkv"), pattern+"-output_ts_offset 30"),
		generate(t, in("trimmed.mp4"), "-ss 3 -i "+generate(t, in("whole.mp4"), "-f lavfi -i testsrc2=s=160x120:d=7")+" -c copy"),
		generate(t, in("stutter.mkv"), "-f lavfi -i testsrc2=s=160x120:r=100:d=4 -vf select=lt(t\\,1)+not(mod(n\\,5)) -fps_mode passthrough -bf 0 "+
			`-bsf:v setts=ts=if(eq(N\,2)\,PREV_INPTS\,TS)`),
		generate(t, in("piped.avi"), pattern+"-seekable 0"),
		recount("overstated.avi", 300), recount("understated.avi", 30), recount("uncounted.avi", 0),
	} {
		samples, _, err := sampleAll(t, path, testPlan)
		if err != nil {
			t.Error(err)
		} else if last := samples[24].Time; last < 3.8 || last > 4.1 {
			t.Errorf("%s: the last sample of 4 s is at %.2f s", path, last)
		}
	}
}

func TestNamesAreOnlyFileNames(t *testing.T) {
	data, err := os.ReadFile(generate(t, filepath.Join(t.TempDir(), "a.mp4"), pattern))
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	for _, name := range []string{"0", "-", "pipe:0", "concat:a|b", "clip%03d.png", "a*.jpg", "é ! #1.m3u8", "two\nlines"} {
		mustSample(t, write(t, name, string(data)), testPlan)
	}
}
