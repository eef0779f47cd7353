package actionrec

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers are those of docs/development.md. A package may import only from the layers before its own.
var layers = []string{
	"video",
	"recipe events",
	"learn internal/engine",
	"internal/stream",
	"internal/timeline internal/zeroshot internal/bulk",
	"internal/opinion internal/search",
	".",
	"internal/serve internal/cluster internal/ablate internal/doctor internal/describe",
	"cmd/actionrec",
}

var withoutCgo = strings.Fields("./video ./events ./recipe ./learn ./flow ./motion ./models ./pooling ./classify ./sequence ./internal/dataset")

func TestImportsPointOneWay(t *testing.T) {
	layerOf := func(path string) int {
		if path = strings.TrimPrefix(path, "actionrec/"); path == "actionrec" {
			path = "."
		}
		return slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), path) })
	}
	stages, found := strings.Fields("decode flow cnn motion motion/track models pooling classify sequence"), 0
	for line := range strings.Lines(string(must(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...").Output()))) {
		names := strings.Fields(line)
		own := layerOf(names[0])
		if slices.Contains(stages, strings.TrimPrefix(names[0], "actionrec/")) {
			own = 1 // a stage knows of nothing above video
		} else if own >= 0 {
			found++
		}
		for _, dependency := range names[1:] {
			if own >= 0 && layerOf(dependency) >= own {
				t.Errorf("%s depends on %s", names[0], dependency)
			}
		}
	}
	if found != len(strings.Fields(strings.Join(layers, " "))) {
		t.Errorf("only %d of the layers' packages exist", found)
	}
}

func TestThePurePackagesBuildWithoutCgo(t *testing.T) {
	build := exec.Command("go", append([]string{"build"}, withoutCgo...)...)
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GOARCH=arm64")
	if output, err := build.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
