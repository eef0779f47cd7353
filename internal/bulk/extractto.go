package bulk

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"actionrec/internal/engine"
	"actionrec/internal/npy"
	"actionrec/internal/output"
	"actionrec/internal/store"
	"actionrec/internal/stream"
	"actionrec/pooling"
	"actionrec/recipe"
	"actionrec/video"
)

// ExtractTo writes each clip's features, timestamps and descriptors as .npy files in a folder of its own below dir,
// and then the manifest. It keeps what an earlier run finished, and several processes may fill one dir at once.
func ExtractTo(ctx context.Context, dir string, job ExtractJob, clips []video.Clip, options Options) (Summary, error) {
	folder, err := OpenFeatureFolder(ctx, dir, job, clips, options)
	if err != nil {
		return Summary{}, err
	}
	defer folder.Close()
	summary, err := folder.Fill(ctx, clips, options)
	return summary, cmp.Or(err, folder.WriteManifest())
}

// A FeatureFolder is [ExtractTo] in steps, for clips that come a few at a time. It is safe for concurrent use.
type FeatureFolder struct {
	*stream.Extractor
	results  *store.Store
	sampling video.Plan
	poolers  []*pooling.Pooler // nil for a stream that is pooled by its mean, or not at all
}

// OpenFeatureFolder refuses a folder whose results were made with other settings or, with Force, removes them to make way for the clips.
func OpenFeatureFolder(ctx context.Context, dir string, job ExtractJob, clips []video.Clip, options Options) (_ *FeatureFolder, err error) {
	if job.Recipe.ReadsBags() || !(job.Rate >= 0 && job.Rate <= MaxRate) || (job.Rate > 0 && job.EveryFrame) {
		return nil, fmt.Errorf("extracting needs a recipe for videos, and either every frame or at most %d samples a second", MaxRate)
	}
	e, err := engine.New(options.Options)
	if err != nil {
		return nil, err
	}
	f := &FeatureFolder{}
	if f.Extractor, err = stream.NewExtractor(job.Recipe, e); err != nil {
		return nil, err
	}
	settings := featureSettings{Version: featureVersion, Recipe: recipe.Recipe{Follow: job.Recipe.Follow, Flow: job.Recipe.Flow, Streams: e.AsRun(job.Recipe).Streams}, Rate: job.Rate, EveryFrame: job.EveryFrame}
	if job.Rate == 0 && !job.EveryFrame {
		settings.Recipe.Samples, settings.Recipe.NearKeyFrames = job.Recipe.Samples, job.NearKeyFrames
	}
	f.sampling = settings.Recipe.Sampling()
	f.sampling.Rate, f.sampling.EveryFrame = job.Rate, job.EveryFrame
	kind := featuresKind
	kind.Writes = func(file string) bool {
		return file == timesFile || slices.ContainsFunc(job.Recipe.Streams, func(s recipe.Stream) bool { return file == bagFile(s) || file == descriptorFile(s) })
	}
	for stream := range job.Recipe.Streams {
		pooler, _, digest, err := job.pooler(stream)
		if err != nil {
			return nil, err
		}
		f.poolers, settings.Poolers = append(f.poolers, pooler), append(settings.Poolers, digest)
	}
	if err = output.PrepareFolder(dir, nil, store.Manifest); err == nil {
		f.results, err = store.Open(dir, kind, settings, options.mayReplace(ctx, e, clips, func() error { return f.Load(ctx) }))
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// Fill extracts clips, with the engine that the folder was opened with.
func (f *FeatureFolder) Fill(ctx context.Context, clips []video.Clip, options Options) (Summary, error) {
	return (&run{Options: options, store: f.results, engine: f.Engine, name: video.Clip.UniqueName, fill: f.write}).do(ctx, clips)
}

// WriteManifest lists all that the folder holds now, whoever extracted it.
func (f *FeatureFolder) WriteManifest() error { return f.results.WriteManifest() }

func (f *FeatureFolder) write(ctx context.Context, clip video.Clip, dir string, record *store.Record, share int) error {
	var bags []*bagWriter
	for stream, s := range f.Recipe.Streams {
		bag, err := newBagWriter(dir, s, f.poolers[stream])
		if err != nil {
			return err
		}
		defer bag.file.Abandon()
		bags = append(bags, bag)
	}
	pass := f.NewPass(ctx)
	features := pass.Observe(f.sampling, stream.Extras{}).Accumulate(func(stream int, feature []float32) error { return bags[stream].add(feature) })
	if err := pass.Run(clip, share); err != nil {
		return err
	}
	record.Samples, record.Still, record.Box = len(features.Times), features.Still, features.Box
	return f.Compute(ctx, func(*engine.Buffers) error {
		err := npy.Save(filepath.Join(dir, timesFile), features.Times, len(features.Times))
		for i := 0; err == nil && i < len(bags); i++ {
			err = bags[i].finish()
		}
		return err
	})
}
