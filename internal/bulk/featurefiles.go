package bulk

import (
	"path/filepath"
	"slices"

	"actionrec/internal/npy"
	"actionrec/internal/store"
	"actionrec/internal/vec"
	"actionrec/pooling"
	"actionrec/recipe"
)

// featureVersion changes whenever the same settings would give other features, which retires stored ones.
const featureVersion = 1

const timesFile = "timestamps.npy"

// featureSettings is everything that decides the bytes of stored features.
type featureSettings struct {
	Version    int
	Recipe     recipe.Recipe // without what comes after the features
	Rate       float64       `json:",omitempty"`
	EveryFrame bool          `json:",omitempty"`
	Mirror     bool          `json:",omitempty"`
	// Poolers holds a digest of each stream's centring and negative bag, or "mean" or "none".
	Poolers []string `json:",omitempty"`
}

var featuresKind = store.Kind{Name: "features", Checksums: true, LooksWhole: npy.LooksWhole}

func descriptorFile(s recipe.Stream) string { return s.FileStem() + ".descriptor.npy" }

// bagFile names what training reads: a motion stream has only its descriptor.
func bagFile(s recipe.Stream) string {
	if s.IsMotion() {
		return descriptorFile(s)
	}
	return s.FileStem() + ".npy"
}

// A bagWriter writes one stream's features of a video as they come, and then its descriptor.
type bagWriter struct {
	recipe.Stream
	dir    string
	file   *npy.Writer[float32]
	pooler *pooling.Pooler
	rows   int
	sum    []float32 // of the normalised features
}

func newBagWriter(dir string, s recipe.Stream, pooler *pooling.Pooler) (*bagWriter, error) {
	file, err := npy.Create[float32](filepath.Join(dir, bagFile(s)))
	return &bagWriter{Stream: s, dir: dir, file: file, pooler: pooler}, err
}

func (w *bagWriter) add(feature []float32) error {
	err := w.file.Append(feature...)
	if vec.RootUnit(feature); w.sum == nil {
		w.sum = slices.Clone(feature)
	} else {
		vec.Add(w.sum, 1, feature)
	}
	w.rows++
	return err
}

func (w *bagWriter) finish() error {
	length, descriptor := len(w.sum), w.sum
	if w.IsMotion() {
		return w.file.Finish(length)
	}
	if err := w.file.Finish(w.rows, length); err != nil {
		return err
	}
	if vec.Unit(descriptor); w.pooler != nil {
		if !w.pooler.Takes(length) {
			return recipe.ErrLayerLength
		}
		bag, err := npy.SavedRows(filepath.Join(w.dir, bagFile(w.Stream)), length, vec.Evenly(w.rows, recipe.MaxSamples))
		if err != nil {
			return err
		}
		pooling.Normalise(bag)
		descriptor = w.pooler.Pool(bag)
	}
	return npy.Save(filepath.Join(w.dir, descriptorFile(w.Stream)), descriptor, len(descriptor))
}

// ExtractedWith returns what a folder keeps of the recipe of its features. It has no streams where [ExtractTo] has not filled the folder.
func ExtractedWith(dir string) (recipe.Recipe, error) {
	var found featureSettings
	_, err := store.Existing(dir, featuresKind, &found)
	return found.Recipe, err
}
