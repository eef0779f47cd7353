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
	Recipe     Recipe  // without what comes after the features
	Rate       float64 `json:",omitempty"`
	EveryFrame bool    `json:",omitempty"`
	Mirror     bool    `json:",omitempty"`
	// Poolers holds a digest of each stream's centring and negative bag, or "mean" or "none".
	Poolers []string `json:",omitempty"`
}

// FileStem returns the name, without .npy, of the stream's features in a video's folder.
func (s Stream) FileStem() string {
	input := "frames"
	if s.Input == Bags {
		return string(Bags)
	}
	if s.isMotion() {
		return "motion." + s.motionName()
	}
	if s.readsFlow() {
		input = "flow"
	}
	return input + "." + url.PathEscape(s.Layer) // an ONNX tensor's name may hold slashes
}

func (s Stream) descriptorFile() string { return s.FileStem() + ".descriptor.npy" }

// bagFile names what training reads: a motion stream has only its descriptor.
func (s Stream) bagFile() string {
	if s.isMotion() {
		return s.descriptorFile()
	}
	return s.FileStem() + ".npy"
}

// featureFiles writes the networks' features of a video as they come.
type featureFiles struct {
	times   *npy.Writer[float64]
	streams map[int]*npy.Writer[float32]
	lengths []int
	samples int
}

func createFeatureFiles(dir string, streams []Stream) (_ *featureFiles, err error) {
	f := &featureFiles{lengths: make([]int, len(streams)), streams: map[int]*npy.Writer[float32]{}}
	if f.times, err = npy.Create[float64](filepath.Join(dir, timesFile)); err != nil {
		return nil, err
	}
	for stream, s := range streams {
		if s.isMotion() {
			continue
		}
		w, err := npy.Create[float32](filepath.Join(dir, s.bagFile()))
		if err != nil {
			f.abandon()
			return nil, err
		}
		f.streams[stream] = w
	}
	return f, nil
}

func (f *featureFiles) add(time float64, features [][]float32) error {
	f.samples++
	err := f.times.Append(time)
	for stream, w := range f.streams {
		f.lengths[stream] = len(features[stream])
		err = cmp.Or(err, w.Append(features[stream]...))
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
