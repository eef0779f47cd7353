package actionrec

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"actionrec/internal/npy"
	"actionrec/internal/store"
	"actionrec/internal/vec"
	"actionrec/pooling"
	"actionrec/video"
)

const (
	featuresKind = "features"
	manifestFile = "manifest.jsonl"
)

// ExtractTo writes each clip's features, timestamps and descriptors as .npy files in a folder of its own below dir,
// and then the manifest. It keeps what an earlier run finished, and several processes may fill one dir at once.
func ExtractTo(ctx context.Context, dir string, job ExtractJob, clips []Clip, options BulkOptions) (Summary, error) {
	folder, err := OpenFeatureFolder(dir, job, options)
	if err != nil {
		return Summary{}, err
	}
	defer folder.Close()
	summary, err := folder.Fill(ctx, clips, options)
	return summary, cmp.Or(err, folder.WriteManifest())
}

// A FeatureFolder is [ExtractTo] in steps, for clips that come a few at a time. It is safe for concurrent use.
type FeatureFolder struct {
	extractor *Extractor
	results   *store.Store
	plan      video.Plan
	poolers   []*pooling.Pooler
}

// OpenFeatureFolder refuses a folder whose results were made with other settings or, with Force, removes them.
func OpenFeatureFolder(dir string, job ExtractJob, options BulkOptions) (_ *FeatureFolder, err error) {
	options.Features = ""
	f := &FeatureFolder{}
	if f.extractor, err = NewExtractor(job.Recipe, options.Options); err != nil {
		return nil, err
	}
	if job.Recipe.readsBags() || !(job.Rate >= 0 && job.Rate <= MaxRate) || (job.Rate > 0 && job.EveryFrame) {
		return nil, fmt.Errorf("extracting needs a recipe for videos, and either every frame or at most %d samples a second", MaxRate)
	}
	recipe := Recipe{Samples: job.Recipe.Samples, Flow: job.Recipe.Flow, Streams: job.Recipe.on(options.CNNDevice).Streams}
	if job.Rate > 0 || job.EveryFrame {
		recipe.Samples = 0
	}
	settings := featureSettings{Version: featureVersion, Recipe: recipe, Rate: job.Rate, EveryFrame: job.EveryFrame}
	if f.poolers, settings.Poolers, err = job.poolers(); err != nil {
		return nil, err
	}
	f.plan = video.Plan{Samples: recipe.Samples, Rate: job.Rate, EveryFrame: job.EveryFrame}
	if f.results, err = store.Open(dir, featuresKind, settings, options.Force); err != nil {
		return nil, err
	}
	return f, nil
}

// Load readies the networks now, in place of on first use.
func (f *FeatureFolder) Load(ctx context.Context) error { return f.extractor.load(ctx) }

// Fill extracts clips, with the [Options] that the folder was opened with.
func (f *FeatureFolder) Fill(ctx context.Context, clips []Clip, options BulkOptions) (Summary, error) {
	run := bulkRun{BulkOptions: options, store: f.results, budget: f.extractor.budget, name: Clip.UniqueName}
	run.fill = func(ctx context.Context, clip Clip, dir string, record *store.Record, share int) error {
		return f.extractor.writeFeatures(ctx, clip, f.plan, f.poolers, dir, record, share)
	}
	return run.run(ctx, clips)
}

// WriteManifest lists all that the folder holds now, whoever extracted it.
func (f *FeatureFolder) WriteManifest() error { return f.results.WriteManifest(manifestFile) }

// Close frees the networks, unless they are [Shared].
func (f *FeatureFolder) Close() { f.extractor.Close() }

func (e *Extractor) writeFeatures(ctx context.Context, clip Clip, plan video.Plan, poolers []*pooling.Pooler, dir string, record *store.Record, share int) error {
	if video.IsBag(clip.Path) {
		return errBagForVideo(clip)
	}
	files, err := createFeatureFiles(dir, e.recipe.Streams)
	if err != nil {
		return err
	}
	defer files.abandon()
	sums := make([][]float32, len(poolers))
	whole, err := e.extract(ctx, clip, plan, share, func(sample measured) error {
		err := files.add(sample.time, sample.features)
		for stream, feature := range sample.features {
			if feature == nil || poolers[stream] != nil {
				continue
			}
			if vec.RootUnit(feature); sums[stream] == nil {
				sums[stream] = slices.Clone(feature)
			} else {
				vec.Add(sums[stream], 1, feature)
			}
		}
		return err
	})
	if err = cmp.Or(err, files.finish()); err != nil {
		return err
	}
	record.Samples, record.Still = files.samples, whole.still

	for stream, descriptor := range sums {
		s := e.recipe.Streams[stream]
		if vec.Unit(descriptor); s.isMotion() {
			descriptor = whole.motion[stream]
		} else if poolers[stream] != nil {
			bag, err := npy.SavedRows(filepath.Join(dir, s.bagFile()), files.lengths[stream], vec.Evenly(files.samples, MaxSamples))
			if err != nil {
				return err
			}
			if !poolers[stream].Takes(files.lengths[stream]) {
				return errLayerLength
			}
			pooling.Normalise(bag)
			descriptor = poolers[stream].Pool(bag)
		}
		if err := npy.Save(filepath.Join(dir, s.descriptorFile()), descriptor, len(descriptor)); err != nil {
			return err
		}
	}
	return nil
}
