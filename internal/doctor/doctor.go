// Package doctor examines an installation.
package doctor

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sys/cpu"
	"golang.org/x/sys/unix"

	"actionrec"
	"actionrec/cnn"
	"actionrec/decode"
	"actionrec/flow"
	"actionrec/internal/atomicfile"
	"actionrec/internal/env"
	"actionrec/models"
)

// A State is how a part stands.
type State string

// The states.
const (
	Fine   State = "ok"
	Absent State = "absent" // and only some uses need it
	Broken State = "BROKEN"
)

// A Finding is one line of the report.
type Finding struct {
	State               State
	Subject, Found, Fix string
}

// Examine changes nothing but to create the cache folder.
func Examine(version string, store models.Store) []Finding {
	opencv, ffmpeg := decode.Versions()
	all := []Finding{
		{Fine, "actionrec", fmt.Sprintf("%s, built with %s", version, runtime.Version()), ""},
		{Fine, "OpenCV", opencv, ""}, {Fine, "FFmpeg", ffmpeg, ""}, runtimeFinding(), processor(), flowGPU(), networksGPU(), cameras(), cache(),
	}
	for _, listed := range models.Catalogue() {
		all = append(all, weights(store, listed.Network))
	}
	return all
}

func runtimeFinding() Finding {
	version, err := cnn.Version()
	if err != nil {
		return Finding{Broken, "ONNX Runtime", err.Error(), "Unpack or install actionrec again: bin/ and lib/ must stay side by side."}
	}
	return Finding{Fine, "ONNX Runtime", version, ""}
}

func processor() Finding {
	f := Finding{Fine, "CPU", fmt.Sprintf("%d threads, vector path %s", runtime.GOMAXPROCS(0), flow.VectorPath()), ""}
	if cpu.X86.HasAVX512VNNI || cpu.X86.HasAVXVNNI {
		f.Found += ", with VNNI"
	}
	if flow.VectorPath() == "portable" {
		f.Fix = "Flow is about nine times as fast with AVX2. Check GODEBUG, and a virtual machine's CPU model."
	}
	return f
}

func flowGPU() Finding {
	gpu, err := flow.OpenGPU()
	if err != nil {
		return Finding{Absent, "GPU flow", err.Error(), "Only --device cuda needs a GPU."}
	}
	return Finding{Fine, "GPU flow", gpu.Name(), ""}
}

func networksGPU() Finding {
	if err := cnn.CheckCUDA(); err != nil {
		return Finding{Absent, "GPU networks", err.Error(), ""}
	}
	return Finding{Fine, "GPU networks", "ONNX Runtime's CUDA provider", ""}
}

func cameras() Finding {
	devices, _ := filepath.Glob("/dev/video*") // the pattern is valid
	if len(devices) == 0 {
		return Finding{Absent, "Camera", "no /dev/video*", "`webcam` needs one plugged in, or --source. `serve` uses the browser's."}
	}
	if err := decode.CheckCamera(devices[0]); err != nil {
		return Finding{Absent, "Camera", err.Error(), ""}
	}
	return Finding{Fine, "Camera", strings.Join(devices, ", "), ""}
}

func cache() Finding {
	const fix, leastFree = "Set ACTIONREC_CACHE to a folder that you can write, with 1 GB free.", 1e9
	dir, err := env.Cache()
	var disk unix.Statfs_t
	if err == nil {
		err = cmp.Or(os.MkdirAll(dir, 0o777), atomicfile.Try(filepath.Join(dir, "doctor")), unix.Statfs(dir, &disk))
	}
	if err != nil {
		return Finding{Broken, "Cache", fmt.Sprintf("%s cannot be written: %v", dir, err), fix}
	}
	free, found := float64(disk.Bavail)*float64(disk.Bsize), dir+":"
	for _, part := range []string{"models", "graphs", "features", "labels"} {
		found += fmt.Sprintf(" %s %.0f MB,", part, bytesBelow(filepath.Join(dir, part))/1e6)
	}
	f := Finding{Fine, "Cache", fmt.Sprintf("%s and %.1f GB free", found, free/1e9), ""}
	if free < leastFree {
		f.Fix = fix + " Deleting graphs, features or labels loses nothing."
	}
	return f
}

func bytesBelow(dir string) (total float64) {
	_ = filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error { // what cannot be read counts as nothing
		if err == nil && info.Mode().IsRegular() {
			total += float64(info.Size())
		}
		return nil
	})
	return total
}

func weights(store models.Store, n models.Network) Finding {
	path, err := store.Path(n)
	if err == nil && store.Has(n) {
		if err = store.Check(n); err == nil {
			return Finding{Fine, n.Name, path, ""}
		}
	}
	if err != nil {
		return Finding{Broken, n.Name, err.Error(), ""}
	}
	f := Finding{Absent, n.Name, "not downloaded yet", fmt.Sprintf("Its first use, or `actionrec models pull %s`, does that.", n.Name)}
	if env.Offline() {
		f.Fix = fmt.Sprintf("HF_HUB_OFFLINE is set: unset it, or run `actionrec models pull %s` elsewhere and copy the file to %s.", n.Name, path)
		for _, stream := range actionrec.DefaultRecipe().Streams {
			if stream.Network.Name == n.Name {
				f.State = Broken
			}
		}
	}
	return f
}
