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
	"time"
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
		"img_1.jpg img_2.jpg img_10.jpg":                                  "x_1.jpg x_2.jpg y_1.jpg y_2.jpg flow_x_1.jpg flow_x_2.jpg",
		"v_Run_1.jpg v_Run_2.jpg":                                         "v_Run_u_1.jpg v_Run_u_2.jpg v_Run_flowx_1.jpg v_Run_flowx_2.jpg",
		"1.jpg 2.jpg 3.jpg":                                               "1_mask.png 2_mask.png 3_mask.png cover.jpg",
		"1_rgb.png 2_rgb.png":                                             "1_depth.png 2_depth.png",
		"frame1.png frame2.png frame3.png":                                "thumb_320.png frame2_annotated.png",
		"0.0.jpg 0.04.jpg 0.2.jpg 0.24.jpg 1.0.jpg 10.0.jpg":              "",
		"t0s.jpg t0.25s.jpg t0.5s.jpg t1s.jpg":                            "",
		"0,04.jpg 0,2.jpg 0,24.jpg":                                       "",
		"1.8.jpg 1.9.jpg 1.10.jpg 1.11.jpg 2.0.jpg":                       "",
		"9.59.58.jpg 9.59.59.jpg 10.00.00.jpg":                            "",
		"20260101_2359.jpg 20260102_0000.jpg 20260102_0001.jpg":           "",
		"a.jpg b.jpg c.png":                                               "",
		"a.jpg a2.jpg b.jpg c.jpg d.jpg":                                  "",
		"s7_1.jpg s7_2.jpg s7_3_key.jpg s7_4.jpg s7_5.jpg":                "",
		"x_1.jpg x_2.jpg":                                                 "",
		"img.jpg img1.jpg IMG2.JPG img4.png":                              "",
		"2_walk.jpg 4_walk.jpg 6_run.jpg 8_run.jpg":                       "",
		"a_1.jpg a_2.jpg b_3.jpg b_4.jpg":                                 "",
		"mp4-1.rf.9fa.jpg mp4-2.rf.c1b.jpg mp4-3.rf.0d3.jpg":              "",
		"500ms.jpg 1s.jpg 1500ms.jpg 2s.jpg 1m.jpg 1m0.5s.jpg":            "",
		"t0,04s.jpg t0,2s.jpg t1s.jpg":                                    "",
		"001_0.jpg 001_5.jpg 002_0.jpg 002_5.jpg":                         "",
		"jump_0_000.jpg jump_0_500.jpg jump_1_000.jpg jump_1_500.jpg":     "",
		"10-00.jpg 10-30.jpg 11-00.jpg 11-30.jpg 12-00.jpg":               "",
		"1_8.jpg 1_9.jpg 2_10.jpg 2_11.jpg":                               "",
		"sec1_frame1.jpg sec1_frame2.jpg sec2_frame1.jpg sec2_frame2.jpg": "",
		"#1_1.jpg #1_2.jpg":                                               "",
		"video7_1.jpg video7_2.jpg":                                       "",
		"video_10.jpg video_20.jpg video_30.jpg":                          "",
	} {
		if got, err := framesAmong(t, strings.Fields(frames+" "+others)); err != nil || !slices.Equal(got, strings.Fields(frames)) {
			t.Errorf("got %q, %v; want %s", got, err, frames)
		}
	}
}

func TestTwoSeriesAreNamed(t *testing.T) {
	for _, two := range [][2]string{
		{"left_%d.jpg", "right_%d.jpg"}, {"%d_left.jpg", "%d_right.jpg"}, {"cam1_%d.jpg", "cam2_%d.jpg"}, {"%d.jpg", "%d.png"}, {"x_%d.jpg", "y_%d.jpg"},
		{"frame%d_cam0.jpg", "frame%d_cam1.jpg"}, {"%03d_0.jpg", "%03d_1.jpg"}, {"%06d_1.jpg", "%06d_2.jpg"}, {"v_Jump_g01_c01_%03d.jpg", "v_Jump_g01_c02_%03d.jpg"},
		{"jump1_frame%03d.jpg", "jump2_frame%03d.jpg"}, {"S1_%03d.jpg", "S2_%03d.jpg"}, {"jump_1_%03d.jpg", "jump_2_%03d.jpg"}, {"1_%d.jpg", "2_%d.jpg"},
		{"2026-01-01_10-59-0%d_cam0.jpg", "2026-01-01_10-59-0%d_cam1.jpg"}, {"cam1_20260101_1059%d0.jpg", "cam2_20260101_1059%d5.jpg"},
		{"20260101_run1_%d.jpg", "20260101_run2_%d.jpg"}, {"cam_1_%d.jpg", "cam_2_%d.jpg"},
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

func TestDatesAndTimesAreOneSeries(t *testing.T) {
	for _, layout := range []string{
		"20060102_150405", "IMG20060102150405", "2006-01-02T15:04:05", "cam_2006_01_02_15_04_05", "snap-2006-01-02-15h04m05s", "Shot 2006-01-02 at 15.04.05",
		"060102_150405",
	} {
		for _, suffixes := range [][]string{{""}, {"-00", "-01"}, {"_000", "_333", "_667"}, {"_frame1", "_frame2"}} {
			var names []string
			for i := range 8 {
				for _, suffix := range suffixes {
					names = append(names, time.Date(2025, 12, 31, 23, 59, 20*i, 0, time.UTC).Format(layout)+suffix+".jpg")
				}
			}
			if got, err := framesAmong(t, names); err != nil || !slices.Equal(got, names) {
				t.Errorf("%s: got %q, %v", names[0], got, err)
			}
		}
	}
}

func TestSecondsWithACountAreOneSeries(t *testing.T) {
	for form, perSecond := range map[string]int{"%03d_%02d.jpg": 25, "%d_%d.jpg": 10, "frame_%d-%d.jpg": 30, "%02d_%02d.jpg": 60, "00_00_%02d_%d.jpg": 3, "%dm%02ds.jpg": 60} {
		var names []string
		for i := range 3*perSecond + 2 {
			names = append(names, fmt.Sprintf(form, i/perSecond, i%perSecond))
		}
		if got, err := framesAmong(t, names); err != nil || !slices.Equal(got, names) {
			t.Errorf("%s: got %q, %v", form, got, err)
		}
	}
}

func FuzzFrameNames(f *testing.F) {
	f.Add("a1_2.jpg a1_3.jpg a2_2.jpg a2_3.jpg #_1s.png")
	f.Fuzz(func(t *testing.T, text string) {
		names := strings.Fields(text)
		if frames, err := chooseSeries(inOrder(names)); err == nil && (len(frames) > len(names) || len(frames) < min(len(names), 2)) {
			t.Errorf("%q gave %v", names, frames)
		}
	})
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
