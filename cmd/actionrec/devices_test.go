package main

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func TestWithoutAGPUEveryCommandFailsAndSaysWhy(t *testing.T) {
	video, clips := filepath.Join(testdata, "leftwards.mp4"), filepath.Join(testdata, "clips")
	t.Chdir(t.TempDir())
	t.Setenv("CUDA_VISIBLE_DEVICES", "")
	for _, arguments := range [][]string{
		{"classify", video}, {"classify", video, "--labels", "a"}, {"extract", video, "-o", "out"}, {"flow", video, "-o", "out"},
		{"train", clips, "-o", "my.model"}, {"eval", clips}, {"serve", "--addr", "127.0.0.1:0"}, {"webcam", "--source", video},
	} {
		for _, flag := range []string{"--device", "--flow-device", "--cnn-device"} {
			want := "CUDA is unavailable: .*driver"
			if flag == "--cnn-device" {
				want = "CUDA is unavailable: this build's ONNX Runtime is for the CPU; `make build CUDA=1`"
			}
			if flag == "--cnn-device" && arguments[0] == "flow" {
				continue
			}
			if out, errOut := command(t, 1, append(arguments, flag, "cuda")...); out != "" || len(lines(errOut)) != 1 || !regexp.MustCompile(want).MatchString(errOut) {
				t.Errorf("%q %s: %s%s", arguments, flag, out, errOut)
			}
		}
	}
	if left := must(os.ReadDir(".")); len(left) > 0 {
		t.Errorf("files: %v", left)
	}
	command(t, 1, "classify", video, "--device", "cpu", "--cnn-device", "cuda")
	command(t, 0, "classify", video, "-m", "ucf20", "--device", "cuda", "--cnn-device", "cpu", "--flow-device", "cpu")
	command(t, 2, "classify", video, "--device", "gpu")
}
