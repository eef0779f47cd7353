package main

import (
	"encoding/json"
	"fmt"
	"image"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"actionrec"
	"actionrec/internal/answer"
	"actionrec/internal/testclip"
)

func updatesOf(out string) (updates []answer.Answer, labels []string) {
	for _, line := range lines(out) {
		var u answer.Answer
		must(0, json.Unmarshal([]byte(line), &u))
		updates, labels = append(updates, u), append(labels, u.Label)
	}
	return updates, slices.Compact(labels)
}

func TestWebcamFollowsAFileWithoutFlicker(t *testing.T) {
	model, video := routine(t)
	start := time.Now()
	out, _ := command(t, 0, "webcam", "--source", video, "-m", model)
	updates, labels := updatesOf(out)
	if !slices.Equal(labels, []string{actionrec.Unknown, "squats", actionrec.Unknown, markup}) || time.Since(start) < 11*time.Second {
		t.Errorf("labels %q in %v", labels, time.Since(start))
	}
	for i, u := range updates {
		if u.Video != video || len(u.Top) != 3 || (u.Label != actionrec.Unknown && u.Label != u.Top[0].Label) || (i > 0 && *u.Time <= *updates[i-1].Time) {
			t.Errorf("line %d: %+v", i, u)
		}
	}
}

func TestWebcamReadsStreamsAndHidesTheirPasswords(t *testing.T) {
	model, video := routine(t)
	short := testclip.FFmpeg(t, filepath.Join(t.TempDir(), "short.mp4"), "-i", video, "-t", "2")
	mux := http.NewServeMux()
	mux.HandleFunc("/short.mp4", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, short) })
	// A network camera sends JPEGs with no times, here at 10 a second.
	mux.HandleFunc("/camera", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "multipart/x-mixed-replace; boundary=next")
		paint, frame := acts(1, 5, "squats").Paint, image.NewGray(image.Rect(0, 0, 160, 120))
		for n := range 40 {
			for i := range frame.Pix {
				frame.Pix[i] = uint8(paint(float64(i%160)/160, float64(i/160)/120, float64(n)/10))
			}
			fmt.Fprint(w, "\r\n--next\r\nContent-Type: image/jpeg\r\n\r\n")
			if jpeg.Encode(w, frame, nil) != nil || http.NewResponseController(w).Flush() != nil {
				return
			}
			time.Sleep(100 * time.Millisecond)
		}
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	secret := strings.Replace(server.URL, "//", "//me:hunter2@", 1)

	out, _ := command(t, 0, "webcam", "-m", model, "--source", secret+"/short.mp4?key=hunter2")
	if updates, labels := updatesOf(out); !slices.Contains(labels, "squats") || updates[0].Video != server.URL+"/short.mp4" {
		t.Error(out)
	}
	out, errOut := command(t, 1, "webcam", "-m", model, "--source", secret+"/camera", "--reconnect", "0")
	if updates, labels := updatesOf(out); !slices.Contains(labels, "squats") || *updates[len(updates)-1].Time < 2.5 || errOut != "actionrec: "+server.URL+"/camera: the stream broke off\n" {
		t.Error(out, errOut)
	}
	if _, errOut = command(t, 2, "webcam", "--source", server.URL+"/hunter2@camera/live"); strings.Contains(errOut, "hunter2") {
		t.Error(errOut)
	}
	if _, errOut = command(t, 1, "webcam", "--source", secret+"/absent"); !strings.Contains(errOut, server.URL+"/absent: no video comes") {
		t.Error(errOut)
	}
}

func TestCamerasThatAreAbsentOrUnplugged(t *testing.T) {
	for source, want := range map[string]string{"987": "/dev/video987: no camera is plugged in", "/dev/null": "it gives no pictures", "absent.mp4": "absent.mp4: no such file"} {
		if _, errOut := command(t, 1, "webcam", "--source", source); !strings.Contains(errOut, want) {
			t.Error(errOut)
		}
	}
	mock := filepath.Join(t.TempDir(), "camera.so")
	if out, err := exec.Command("cc", "-shared", "-fPIC", "-o", mock, filepath.Join(testdata, "camera.c")).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	t.Setenv("LD_PRELOAD", mock)
	out, errOut := command(t, 1, "webcam", "--source", "/dev/zero")
	if len(lines(out)) == 0 || errOut != "actionrec: /dev/zero: the camera was unplugged, or stopped sending pictures\n" {
		t.Error(out, errOut)
	}
}

func TestTheBoardDrawsOverItself(t *testing.T) {
	var screen strings.Builder
	o := webcamOptions{recognizeOptions: recognizeOptions{Style: answer.Style{Top: 1}}}
	draw := o.board(&screen)
	for range 2 {
		must(0, draw(actionrec.Update{Time: 61, Result: actionrec.Result{Label: "a\x1b[2J", Top: []actionrec.Guess{{Label: "a", Probability: 0.5}, {Label: "b"}}}}))
	}
	text := screen.String()
	if strings.Count(text, "\n") != 4 || strings.Count(text, "\x1b[2A") != 1 || strings.Contains(text, "\x1b[2J") || !strings.Contains(text, "00:01:01") || !strings.Contains(text, " 50.0%  a") {
		t.Errorf("%q", text)
	}
}
