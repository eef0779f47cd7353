package scripts

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// fakeMicromamba records its arguments in the prefix that it was asked to create.
const fakeMicromamba = "#!/usr/bin/env bash\nmkdir -p \"$7\"\necho \"$@\" >\"$7/arguments\"\n"

// setUp runs the script on a machine with no micromamba, whose release is on a local server.
func setUp(t *testing.T, served string) (cache, output string, err error) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, served) }))
	defer server.Close()
	tools := t.TempDir()
	for _, tool := range strings.Fields("bash go dirname mkdir flock chmod rm touch") {
		path, err := exec.LookPath(tool)
		if err == nil {
			err = os.Symlink(path, filepath.Join(tools, tool))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	cache = t.TempDir()
	command := exec.Command("./conda-env.sh", "OpenCV", filepath.Join(cache, "env"), "libopencv=4.12.0=headless*")
	command.Env = append(os.Environ(), "PATH="+tools, "MICROMAMBA_URL="+server.URL,
		fmt.Sprintf("MICROMAMBA_SHA256=%x", sha256.Sum256([]byte(fakeMicromamba))))
	text, err := command.CombinedOutput()
	return cache, string(text), err
}

func TestMicromambaIsDownloadedWhenAbsent(t *testing.T) {
	cache, output, err := setUp(t, fakeMicromamba)
	if err != nil {
		t.Fatal(err, output)
	}
	arguments, _ := os.ReadFile(filepath.Join(cache, "env", "arguments"))
	if _, err := os.Stat(filepath.Join(cache, "env", ".ready")); err != nil || !strings.HasSuffix(string(arguments), "--channel conda-forge libopencv=4.12.0=headless*\n") {
		t.Errorf("%v, arguments %q", err, arguments)
	}
}

func TestAMicromambaWithTheWrongChecksumNeverRuns(t *testing.T) {
	cache, output, err := setUp(t, fakeMicromamba+"# changed\n")
	left, _ := filepath.Glob(filepath.Join(cache, "*[^k]")) // all but the lock
	if err == nil || !strings.Contains(output, "wrong checksum") || len(left) > 0 {
		t.Errorf("error %v, output %q, files %v", err, output, left)
	}
}
