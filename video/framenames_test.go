package video

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func framesAmong(t *testing.T, names []string) ([]string, error) {
	dir := t.TempDir()
	for _, name := range names {
		if err := os.WriteFile(filepath.Join(dir, name), nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return FrameNames(dir)
}

func TestTheFramesAreFoundAmongOtherPictures(t *testing.T) {
	for frames, others := range map[string]string{
		"img_1.jpg img_2.jpg img_10.jpg":                        "x_1.jpg x_2.jpg y_1.jpg y_2.jpg flow_x_1.jpg flow_x_2.jpg",
		"v_Run_1.jpg v_Run_2.jpg":                               "v_Run_u_1.jpg v_Run_u_2.jpg v_Run_flowx_1.jpg v_Run_flowx_2.jpg",
		"1.jpg 2.jpg 3.jpg":                                     "1_mask.png 2_mask.png 3_mask.png cover.jpg",
		"1_rgb.png 2_rgb.png":                                   "1_depth.png 2_depth.png",
		"frame1.png frame2.png frame3.png":                      "thumb_320.png frame2_annotated.png",
		"0.0.jpg 0.04.jpg 0.2.jpg 0.24.jpg 1.0.jpg 10.0.jpg":    "",
		"t0s.jpg t0.25s.jpg t0.5s.jpg t1s.jpg":                  "",
		"0,04.jpg 0,2.jpg 0,24.jpg":                             "",
		"1.8.jpg 1.9.jpg 1.10.jpg 1.11.jpg 2.0.jpg":             "",
		"9.59.58.jpg 9.59.59.jpg 10.00.00.jpg":                  "",
		"20260101_2359.jpg 20260102_0000.jpg 20260102_0001.jpg": "",
		"a.jpg b.jpg c.png":                                     "",
		"a.jpg a2.jpg b.jpg c.jpg d.jpg":                        "",
		"s7_1.jpg s7_2.jpg s7_3_key.jpg s7_4.jpg s7_5.jpg":      "",
		"x_1.jpg x_2.jpg":                                       "",
		"img.jpg img1.jpg IMG2.JPG img4.png":                    "",
		"2_walk.jpg 4_walk.jpg 6_run.jpg 8_run.jpg":             "",
		"a_1.jpg a_2.jpg b_3.jpg b_4.jpg":                       "",
		"mp4-1.rf.9fa.jpg mp4-2.rf.c1b.jpg mp4-3.rf.0d3.jpg":    "",
		"video7_1.jpg video7_2.jpg":                             "",
		"video_10.jpg video_20.jpg video_30.jpg":                "",
	} {
		if got, err := framesAmong(t, strings.Fields(frames+" "+others)); err != nil || !slices.Equal(got, strings.Fields(frames)) {
			t.Errorf("got %q, %v; want %s", got, err, frames)
		}
	}
}

func TestTwoSeriesAreNamed(t *testing.T) {
	for _, two := range [][2]string{
		{"left_%d.jpg", "right_%d.jpg"}, {"%d_left.jpg", "%d_right.jpg"}, {"cam1_%d.jpg", "cam2_%d.jpg"}, {"%d.jpg", "%d.png"}, {"x_%d.jpg", "y_%d.jpg"},
	} {
		var names []string
		for i := range 6 {
			names = append(names, fmt.Sprintf(two[i/3], i%3))
		}
		want := fmt.Sprintf("%s to %s, %s to %s", names[0], names[2], names[3], names[5])
		if _, err := framesAmong(t, names); !errors.Is(err, ErrNotVideo) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestNamesThatAreTimesSortByValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 30 {
		rate, first, digits := 1+59*random.Float64(), random.IntN(1000), []int{-1, 3, 6}[random.IntN(3)]
		var names []string
		for i := range 40 {
			names = append(names, "t="+strconv.FormatFloat(float64(first+i)/rate, 'f', digits, 64)+".png")
		}
		if got, err := framesAmong(t, names); err != nil || !slices.Equal(got, names) {
			t.Fatalf("got %q, %v", got, err)
		}
	}
}
