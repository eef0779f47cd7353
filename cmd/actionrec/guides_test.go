package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var (
	checkout = must(filepath.Abs("../.."))
	guides   = []string{"README.md", "docs/classify.md", "docs/train.md", "docs/recordings.md", "docs/research.md", "docs/programs.md"}

	shownCommand = regexp.MustCompile(`(?m)^\$ (.*)\n([^$` + "`" + `\n])?`)
	// unmarkedCommand would escape the test.
	unmarkedCommand = regexp.MustCompile(`(?m)^(?: {4})?(?:bin/)?(?:actionrec|make|curl|python) .*`)
)

// guideFiles are what the guides take their reader to have.
func guideFiles(t *testing.T) {
	write := func(path, pose string, seed uint64) {
		clip := acts(seed, 1, pose)
		clip.Width, clip.Height = 96, 72
		clip.Write(t, path)
	}
	for take := range uint64(2) {
		write(fmt.Sprintf("clips/squats/%d.mp4", take), "squats", take)
		write(fmt.Sprintf("clips/jumping jacks/%d.mp4", take), "jumping jacks", 2+take)
	}
	write("clip.mp4", "squats", 4)
	write("videos/a.mp4", "waving", 5)
	write("newclips/squats/1.mp4", "squats", 6)
	put("events.csv", []byte("path,label,start,end\n"+recordingOf(t, "recordings/monday.mp4", 1, "squats", "empty", "standing")+
		recordingOf(t, "recordings/tuesday.mp4", 2, "standing", "empty", "squats")))
	recordingOf(t, "today.mp4", 3, "squats", "standing")
	must(0, os.Symlink(filepath.Join(checkout, "examples"), "examples"))
	must(0, os.Symlink(filepath.Join(testdata, "videonets/r2plus1d.onnx"), "n.onnx"))
	must(0, os.Mkdir("bin", 0o777))
	must(0, os.Symlink(must(os.Executable()), "bin/actionrec"))
}

// The commands run as they are written, but for stand-ins for the camera, the ports and the targets that would start these tests again.
func TestEveryCommandOfTheGuidesRuns(t *testing.T) {
	t.Chdir(t.TempDir())
	guideFiles(t)
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer receiver.Close()
	python, served := os.Getenv("PEER_PYTHON"), ""
	for _, guide := range guides {
		text := string(must(os.ReadFile(filepath.Join(checkout, guide))))
		shown := shownCommand.FindAllStringSubmatch(text, -1)
		if missed := unmarkedCommand.FindString(text); missed != "" || shown == nil {
			t.Errorf("%s must start its commands with a $: %s", guide, missed)
		}
		for _, parts := range shown {
			line, showsOutput := parts[1], parts[2] != ""
			plain, _, _ := strings.Cut(line, " #")
			switch words := strings.Fields(plain); {
			case words[0] == "make":
				line = `make -C "$CHECKOUT" --dry-run ` + strings.Join(words[1:], " ")
			case words[0] == "python" && python == "" && os.Getenv("ACTIONREC_NEED_TOOLS") == "":
				continue
			case words[0] == "python":
				line = python + " -B " + strings.Join(words[1:], " ")
			case words[0] == "curl":
				line = "curl --fail " + strings.Replace(strings.TrimPrefix(plain, "curl"), "http://127.0.0.1:8080", served, 1)
			case words[1] == "serve":
				served = startServer(t, words[2:]...).url
				continue
			case words[1] == "webcam":
				line = regexp.MustCompile(`rtsp://\S+`).ReplaceAllString(strings.Replace(plain, "https://example.org", receiver.URL, 1), "clip.mp4")
				if !strings.Contains(line, "--source") {
					line += " --source clip.mp4"
				}
				showsOutput = false // so short a clip may hold no event
			}
			c := exec.Command("bash", "-o", "pipefail", "-c", line)
			c.Env = append(os.Environ(), "CHECKOUT="+checkout, "PATH="+must(filepath.Abs("bin"))+":"+os.Getenv("PATH"))
			if out, err := c.CombinedOutput(); err != nil || (showsOutput && len(out) == 0) {
				t.Errorf("%s: %s: %v\n%s", guide, line, err, out)
			}
		}
	}
}

var link = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)

func TestEveryLinkOfTheDocsLeadsSomewhere(t *testing.T) {
	anchors := func(page []byte) (all string) {
		for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllSubmatch(page, -1) {
			words := regexp.MustCompile(`[^\pL\pN -]`).ReplaceAllString(strings.ToLower(string(heading[1])), "")
			all += "#" + strings.ReplaceAll(words, " ", "-") + " "
		}
		return all
	}
	for _, page := range append(must(filepath.Glob(checkout+"/docs/*.md")), must(filepath.Glob(checkout+"/*.md"))...) {
		for _, parts := range link.FindAllStringSubmatch(string(must(os.ReadFile(page))), -1) {
			target := filepath.Join(filepath.Dir(page), parts[1])
			if parts[1] == "" {
				target = page
			}
			if content, err := os.ReadFile(target); err != nil || (parts[2] != "" && !strings.Contains(anchors(content), "#"+parts[2]+" ")) {
				t.Errorf("%s: %s", filepath.Base(page), parts[0])
			}
		}
	}
}
