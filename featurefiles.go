package actionrec

import (
	"cmp"
	"net/url"
	"path/filepath"

	"actionrec/internal/npy"
)

// featureVersion changes whenever the same settings would give other features, which retires stored ones.
const featureVersion = 1

const timesFile = "timestamps.npy"

// featureSettings is everything that decides the bytes of stored features.
type featureSettings struct {
	Version    int
	Recipe     Recipe  // without its pooling
	Rate       float64 `json:",omitempty"`
	EveryFrame bool    `json:",omitempty"`
	Mirror     bool    `json:",omitempty"`
	// Poolers holds a digest of each stream's centring and negative bag, or "mean".
	Poolers []string `json:",omitempty"`
}

// FileStem returns the name, without .npy, of the stream's features in a video's folder.
func (s Stream) FileStem() string {
	input := "frames"
	if s.Input == Bags {
		return string(Bags)
	}
	if inputKinds[s.Input].readsFlow {
		input = "flow"
	}
	return input + "." + url.PathEscape(s.Layer) // an ONNX tensor's name may hold slashes
}

// featureFiles writes a video's features as they come.
type featureFiles struct {
	times   *npy.Writer[float64]
	streams []*npy.Writer[float32]
	lengths []int
	samples int
}

func createFeatureFiles(dir string, streams []Stream) (_ *featureFiles, err error) {
	f := &featureFiles{lengths: make([]int, len(streams))}
	if f.times, err = npy.Create[float64](filepath.Join(dir, timesFile)); err != nil {
		return nil, err
	}
	for _, s := range streams {
		w, err := npy.Create[float32](filepath.Join(dir, s.FileStem()+".npy"))
		if err != nil {
			f.abandon()
			return nil, err
		}
		f.streams = append(f.streams, w)
	}
	return f, nil
}

func (f *featureFiles) add(time float64, features [][]float32) error {
	f.samples++
	err := f.times.Append(time)
	for stream, feature := range features {
		f.lengths[stream] = len(feature)
		err = cmp.Or(err, f.streams[stream].Append(feature...))
	}
	return err
}

func (f *featureFiles) finish() error {
	err := f.times.Finish(f.samples)
	for stream, w := range f.streams {
		err = cmp.Or(err, w.Finish(f.samples, f.lengths[stream]))
	}
	return err
}

func (f *featureFiles) abandon() {
	f.times.Abandon()
	for _, w := range f.streams {
		w.Abandon()
	}
}
