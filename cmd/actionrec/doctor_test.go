package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestDoctorSaysHowToFixWhatIsMissing(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("ACTIONREC_CACHE", "cache")
	t.Setenv("ACTIONREC_MODELS", "")
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("GODEBUG", "cpu.avx2=off")
	expect := func(code int, patterns ...string) {
		t.Helper()
		out, _ := command(t, code, "doctor")
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(out) {
				t.Errorf("no %q in:\n%s", pattern, out)
			}
		}
	}
	expect(0, `OpenCV +4\.`, `ONNX Runtime +1\.`, "vector path portable", "absent +GPU", "models pull resnet50")
	must(0, os.MkdirAll("cache/models/timm/resnet18.a1_in1k", 0o777))
	put("cache/models/timm/resnet18.a1_in1k/model.safetensors", []byte("cut short"))
	expect(1, "BROKEN +resnet18 .*damaged.*remove it")
	t.Setenv("HF_HUB_OFFLINE", "1")
	t.Setenv("ACTIONREC_CACHE", put("file", nil))
	expect(1, "BROKEN +Cache", "Set ACTIONREC_CACHE", "BROKEN +resnet50", "absent +vgg16")
}

func TestTheVersionHeadsTheChangelog(t *testing.T) {
	out, _ := command(t, 0, "--version")
	if log := string(must(os.ReadFile("../../CHANGELOG.md"))); out != "actionrec version "+release+"\n" || regexp.MustCompile(`\n## \d.*`).FindString(log) != "\n## "+release {
		t.Error(out)
	}
}

func TestBashCompletesCommandsAndFlags(t *testing.T) {
	script, _ := command(t, 0, "completion", "bash")
	path := put(filepath.Join(t.TempDir(), "script"), []byte(script))
	for line, want := range map[string]string{"cl": "classify", "classify a.mp4 --timel": "--timeline", "models p": "pull", "models import --b": "--bgr", "classify cl": "", "--ver": "--version"} {
		const ask = `source "$0"; COMP_WORDS=(actionrec $1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _actionrec; echo "${COMPREPLY[*]}"`
		if got := strings.TrimSpace(string(must(exec.Command("bash", "-c", ask, path, line).Output()))); got != want {
			t.Errorf("%q gives %q", line, got)
		}
	}
	if fish, _ := command(t, 0, "completion", "fish"); !strings.Contains(fish, "-l timeline") {
		t.Error(fish)
	}
}
