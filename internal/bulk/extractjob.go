package bulk

import (
	"bytes"
	"fmt"

	"actionrec/internal/cborcodec"
	"actionrec/internal/store"
	"actionrec/learn"
	"actionrec/pooling"
	"actionrec/recipe"
)

// An ExtractJob says which features [ExtractTo] writes.
type ExtractJob struct {
	Recipe recipe.Recipe
	// Rate, in samples a second, or EveryFrame takes the place of the recipe's number of samples.
	Rate       float64
	EveryFrame bool
	// NearKeyFrames takes the place of the recipe's, since those who extract expect exact samples.
	NearKeyFrames bool
	// Model gives its pooling, centring and negative bag to each stream that it has too. The others are pooled by their mean.
	Model *learn.Model
}

// MaxRate is the most samples a second.
const MaxRate = 1000

// pooler returns the model's pooler for a stream or else nil, the method, and a digest of all that decides its descriptors.
func (j ExtractJob) pooler(stream int) (_ *pooling.Pooler, _ pooling.Method, digest string, err error) {
	method := pooling.Mean
	if j.Recipe.Streams[stream].IsMotion() {
		method = pooling.None
	} else if j.Model != nil {
		if pooler, method, settings := j.Model.Pooler(j.Recipe, stream); pooler != nil {
			digest, err = store.Key(settings)
			return pooler, method, digest, err
		}
	}
	return nil, method, string(method), nil
}

// Pooling returns how each stream's descriptor is made. A motion stream needs none.
func (j ExtractJob) Pooling(stream int) pooling.Method {
	_, method, _, _ := j.pooler(stream) // only the digest can fail
	return method
}

// A packedJob is an [ExtractJob] on its way to another machine.
type packedJob struct {
	FeatureVersion int
	Recipe         recipe.Recipe
	Rate           float64
	EveryFrame     bool
	NearKeyFrames  bool `json:",omitzero"`
	Model          []byte
}

// MarshalBinary packs the job, with its model, for another process.
func (j ExtractJob) MarshalBinary() (_ []byte, err error) {
	packed := packedJob{FeatureVersion: featureVersion, Recipe: j.Recipe, Rate: j.Rate, EveryFrame: j.EveryFrame, NearKeyFrames: j.NearKeyFrames}
	if j.Model != nil {
		if packed.Model, err = j.Model.Bytes(); err != nil {
			return nil, err
		}
	}
	return cborcodec.Encode(packed)
}

// UnmarshalBinary refuses a job from a release that would make other features of it.
func (j *ExtractJob) UnmarshalBinary(data []byte) (err error) {
	var packed packedJob
	if err := cborcodec.Decode(data, &packed); err != nil {
		return fmt.Errorf("the job is damaged, or from a newer release: %w", err)
	}
	if packed.FeatureVersion != featureVersion {
		return fmt.Errorf("the job asks for features of version %d, and this release makes version %d", packed.FeatureVersion, featureVersion)
	}
	if *j = (ExtractJob{Recipe: packed.Recipe, Rate: packed.Rate, EveryFrame: packed.EveryFrame, NearKeyFrames: packed.NearKeyFrames}); packed.Model != nil {
		j.Model, err = learn.ReadModel(bytes.NewReader(packed.Model))
	}
	return err
}
