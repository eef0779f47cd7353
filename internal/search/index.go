package search

import (
	"context"
	"path/filepath"

	"actionrec/internal/cborcodec"
	"actionrec/internal/diskcache"
	"actionrec/internal/engine"
	"actionrec/internal/fingerprint"
	"actionrec/internal/store"
	"actionrec/internal/stream"
	"actionrec/models"
	"actionrec/video"
)

const (
	windowSeconds = 5
	// blockWindows is the most work that an interruption loses: a minute of video.
	blockWindows = 12
	// indexVersion changes whenever the same recipe would give other moments.
	indexVersion = 2
)

// A block is a run of a clip's moments, as the cache keeps it.
type block struct {
	Moments []moment
	Last    bool
}

// An index gives the moments of clips, and keeps them in the feature cache by the clips' content.
type index struct {
	*stream.Extractor
	settings string           // a digest of all that decides the moments, but for the clip
	kept     *diskcache.Cache // nil where there is no folder
	contents fingerprint.Reader
}

func newIndex(ctx context.Context, run *engine.Engine) (*index, error) {
	r, err := momentRecipe(ctx, run.Store)
	if err != nil {
		return nil, err
	}
	x := &index{}
	if x.Extractor, err = stream.NewExtractor(r, run); err != nil {
		return nil, err
	}
	if run.Features != "" {
		x.kept = &diskcache.Cache{Dir: filepath.Join(run.Features, store.Private, "kept"), Limit: run.FeatureLimit}
		x.contents.Remember = x.kept
	}
	x.settings, err = store.Key([]any{"search", indexVersion, run.AsRun(r)})
	return x, err
}

// A reading goes through one clip's moments in order: first those that are kept, and then any others.
type reading struct {
	*index
	clip   video.Clip
	use    func(moment)
	source video.Source // with the digest of its content for a path, which is empty where nothing is kept
	blocks int          // so far
	until  float64
	done   bool
}

func (r *reading) key() string {
	key, _ := store.Key([]any{r.settings, r.source, r.blocks}) // a clip that has a content has only finite numbers
	return key
}

func (r *reading) take(b block) {
	for _, m := range b.Moments {
		r.use(m)
		r.until = m.End
	}
	r.blocks, r.done = r.blocks+1, b.Last
}

// readKept goes as far as the cache does.
func (x *index) readKept(clip video.Clip, use func(moment)) *reading {
	r := &reading{index: x, clip: clip, use: use, until: clip.Start}
	if x.kept != nil {
		// The decoder will say what is wrong with a clip that cannot be read.
		origin, _ := store.OriginOf(clip.Source())
		content, _ := x.contents.Whole(clip.Path)
		r.source = video.Source{Path: content, Start: origin.Start, End: origin.End, FrameRate: origin.FrameRate, Region: origin.Region}
	}
	for r.source.Path != "" && !r.done {
		var b block
		if cborcodec.Decode(x.kept.Get(r.key()), &b) != nil {
			break
		}
		r.take(b)
	}
	return r
}

// finish decodes the rest. progress is told the share of it that is done.
func (r *reading) finish(ctx context.Context, share int, progress func(float64)) error {
	if r.done {
		return nil
	}
	rest, pass := r.clip, r.NewPass(ctx)
	rest.Start = r.until
	var filling block
	flush := func() {
		// A file that is still being written has no one content.
		if data, err := cborcodec.Encode(filling); err == nil && r.source.Path != "" && r.unchanged() {
			r.kept.Put(r.key(), data)
		}
		r.take(filling)
		filling = block{}
	}
	describer := describer{pass: pass, until: rest.Start}
	pass.ObserveWindows(models.XCLIPWindow, windowSeconds, stream.Extras{}, func(window stream.Window) engine.Task {
		describe := describer.next(ctx, window)
		return func() (func() error, error) {
			m, err := describe()
			return func() error {
				// A full block waits for the next moment, so that only the last ends where the video does.
				if len(filling.Moments) == blockWindows {
					flush()
				}
				filling.Moments = append(filling.Moments, m)
				progress((m.End - rest.Start) / (window[0].End - rest.Start))
				return nil
			}, err
		}
	})
	err := pass.Run(rest, share)
	if filling.Last = true; err == nil {
		flush()
	}
	return err
}

func (r *reading) unchanged() bool {
	now, _ := r.contents.Whole(r.clip.Path)
	return now == r.source.Path
}
