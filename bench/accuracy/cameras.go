package main

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"actionrec"
	"actionrec/internal/env"
	"actionrec/internal/vec"
)

// A camera is a way in which another camera might have filmed a clip, as FFmpeg's filters and encoder.
type camera struct{ name, folder, filters, encoder string }

const h264 = "-c:v libx264 -preset ultrafast -crf 23"

// In the first, the second input is a picture of a room, and X and Y are where the clip goes in it.
var cameras = []camera{
	{"Small in a wide, noisy scene", "scene", "[1]format=yuv420p[p];[0]split[a][b];[p][a]scale=4*rw:3*rh,setsar=1,loop=-1:1,fps=25[room];" +
		"[room][b]overlay=X*(W-w):Y*(H-h):shortest=1,noise=c0s=8:c0f=t", "-c:v libx264 -preset ultrafast -crf 26"},
	{"Between bars", "bars", "pad=iw*4/3:ih:(ow-iw)/2:0", h264},
	{"10 frames a second", "slow", "fps=10", h264},
	{"Sensor noise", "noise", "noise=alls=14:allf=t", h264},
	{"MPEG-4", "mpeg4", "null", "-c:v mpeg4 -q:v 6"},
	{"5 pictures a second, repeated to 30", "repeats", "fps=5,fps=30", h264},
}

func ffmpeg(arguments ...string) {
	command := exec.Command(cmp.Or(os.Getenv("FFMPEG"), "ffmpeg"), append([]string{"-v", "error", "-y", "-filter_complex_threads", "1"}, arguments...)...)
	if output, err := command.CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, output)
	}
}

// kept returns a file in the cache, which FFmpeg writes unless an earlier run did.
func kept(name string, arguments ...string) string {
	path := filepath.Join(must(env.Cache()), "bench-cameras", name)
	if _, err := os.Stat(path); err != nil {
		draft := path + ".part" + filepath.Ext(path)
		must(0, os.MkdirAll(filepath.Dir(path), 0o777))
		ffmpeg(append(arguments, "-threads", "1", draft)...)
		must(0, os.Rename(draft, path))
	}
	return path
}

// copies films each clip again. The rooms are the first frames of other videos.
func (c camera) copies(clips []example, rooms []string) (copies []actionrec.Clip) {
	for _, e := range clips {
		clip, name := e.Clip, filepath.Base(e.Path)
		random := rand.New(rand.NewPCG(0, uint64(crc32.ChecksumIEEE([]byte(name)))))
		room := random.IntN(len(rooms))
		picture := kept(fmt.Sprintf("rooms/%d.jpg", room), "-i", rooms[room], "-frames:v", "1", "-q:v", "2")
		filters := strings.NewReplacer("X*", fmt.Sprint(random.Float64(), "*"), "Y*", fmt.Sprint(random.Float64(), "*")).Replace(c.filters)
		arguments := append([]string{"-threads", "1", "-i", clip.Path, "-i", picture, "-filter_complex", filters}, strings.Fields(c.encoder)...)
		clip.Path = kept(filepath.Join(c.folder, name+".mp4"), arguments...)
		copies = append(copies, clip)
	}
	return copies
}

// otherCameras tests each fold's model on some of its held-out clips, as they are and as other cameras would have filmed them.
func otherCameras(sets [][]fold, most int, videos []string) {
	fmt.Println("\n| Held-out clips | ucf20 | Also not `unknown` | kth2 | Also not `unknown` |\n| --- | --- | --- | --- | --- |")
	for _, c := range append([]camera{{name: "As they are"}}, cameras...) {
		fmt.Print("| ", c.name)
		for _, folds := range sets {
			var right, known tally
			for _, f := range folds {
				tests := vec.Spread(f.test, most/len(folds))
				if c.filters != "" {
					tests = extract(usual(), c.copies(tests, vec.Spread(videos, 12)))
				}
				for _, e := range tests {
					result := must(f.model.Classify(e.Features))
					right.add(result.Top[0].Label == e.Label)
					known.add(result.Label == e.Label)
				}
			}
			fmt.Printf(" | %v | %v", right, known)
		}
		fmt.Println(" |")
	}
}
