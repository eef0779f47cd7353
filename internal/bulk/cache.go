package bulk

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"actionrec/internal/cborcodec"
	"actionrec/internal/diskcache"
	"actionrec/internal/fingerprint"
	"actionrec/internal/npy"
	"actionrec/internal/store"
	"actionrec/internal/stream"
	"actionrec/internal/vec"
	"actionrec/recipe"
	"actionrec/video"
)

// A CachingExtractor computes only the features that its engine's folder lacks, and keeps those. It reads what
// [ExtractTo] wrote there too. Each stream is kept on its own, by the clip's content, so that any recipe and any copy finds it.
type CachingExtractor struct {
	*stream.Extractor
	kept     *diskcache.Cache // nil where there is no folder
	contents fingerprint.Reader

	extracted *store.Store // nil if there is none
	hasStream []bool
	records   map[store.Place]store.Record
}

// A keptBag is one stream's features of one clip.
type keptBag struct {
	Times []float64
	Still bool
	Bag   vec.Rows
	Box   video.Box `json:",omitzero"`
}

// NewCachingExtractor refuses a folder that was extracted with none of the recipe's streams, unless any features will do.
func NewCachingExtractor(e *stream.Extractor) (_ *CachingExtractor, err error) {
	c, dir := &CachingExtractor{Extractor: e, records: map[store.Place]store.Record{}}, e.Features
	if dir == "" || e.Recipe.ReadsBags() {
		return c, nil
	}
	c.kept = &diskcache.Cache{Dir: filepath.Join(dir, store.Private, "kept"), Limit: e.FeatureLimit}
	c.contents.Remember = c.kept
	var found featureSettings
	if c.extracted, err = store.Existing(dir, featuresKind, &found); err != nil || c.extracted == nil {
		return c, err
	}
	// Exact samples serve a recipe that would only have moved them to save time.
	r := e.AsRun(e.Recipe)
	sameSamples := found.Version == featureVersion && found.Recipe.Samples == r.Samples && found.Recipe.Follow == r.Follow && (r.NearKeyFrames || !found.Recipe.NearKeyFrames)
	for i := range r.Streams {
		c.hasStream = append(c.hasStream, sameSamples && found.Recipe.Find(r, i) >= 0)
	}
	if !e.AnyFeatures && !slices.Contains(c.hasStream, true) {
		return nil, fmt.Errorf("%s: its features were extracted with other networks, layers or samples; give the same recipe flags as then", dir)
	}
	for record, err := range c.extracted.Records() {
		if err != nil {
			return nil, err
		}
		c.records[record.Place()] = record
	}
	return c, nil
}

// Extract returns a clip's bags for at least the wanted streams. Where the folder is read-only or full, it still does.
func (c *CachingExtractor) Extract(ctx context.Context, job stream.Job, wanted func(stream int) bool, share int) (*recipe.Features, error) {
	origin, err := store.OriginOf(job.Source())
	if c.kept == nil || err != nil || ctx.Err() != nil || video.IsBag(job.Path) {
		return c.Only(wanted).Extract(ctx, job, share)
	}
	record, listed := c.extractedRecord(job, origin)
	f, lacking := &recipe.Features{Bags: make([][][]float32, len(c.Recipe.Streams))}, map[int]string{}
	for i, s := range c.Recipe.Streams {
		var found keptBag
		if listed && c.hasStream[i] {
			found = readBag(c.extracted, record, s)
		}
		if found.Bag == nil && wanted(i) {
			var key string
			if found, key = c.findKept(job, origin, i); found.Bag == nil {
				lacking[i] = key
			}
		}
		// A stream that reads every frame is kept whatever the samples are, so any other knows their times better.
		if f.Bags[i] = found.Bag; found.Bag != nil && (f.Times == nil || s.ReadsSamples()) {
			f.Times, f.Still, f.Box = found.Times, found.Still, found.Box
		}
	}
	if len(lacking) == 0 {
		return f, nil
	}
	fresh, err := c.Only(func(i int) bool { _, lacks := lacking[i]; return lacks }).Extract(ctx, job, share)
	if err != nil {
		return nil, err
	}
	f.Times, f.Still, f.Box = fresh.Times, fresh.Still, fresh.Box
	now, _ := store.OriginOf(job.Source())
	for i, key := range lacking {
		if f.Bags[i] = fresh.Bags[i]; now == origin { // a file that is still being written has no one content
			c.keep(key, keptBag{f.Times, f.Still, f.Bags[i], f.Box})
		}
	}
	return f, nil
}

// extractedRecord looks where the video is and, in case its folder has moved, under its name.
func (c *CachingExtractor) extractedRecord(job stream.Job, origin store.Origin) (store.Record, bool) {
	if c.extracted == nil || job.Mirror {
		return store.Record{}, false
	}
	record, listed := c.records[origin.Place()]
	if !listed {
		record = c.extracted.Lookup(job.UniqueName())
	}
	return record, c.extracted.Whole(record, origin) && upToDate(record, job.Clip)
}

// findKept also returns the key to keep the bag under, which is empty for a clip that cannot be read.
func (c *CachingExtractor) findKept(job stream.Job, origin store.Origin, stream int) (found keptBag, key string) {
	settings := featureSettings{Version: featureVersion, Recipe: c.AsRun(c.Recipe).Alone(stream), Mirror: job.Mirror}
	content, err := c.contents.Whole(job.Path)
	if err != nil {
		return keptBag{}, ""
	}
	parts := []any{settings, content, origin.Start, origin.End, origin.FrameRate}
	if origin.Region != (video.Box{}) {
		parts = append(parts, origin.Region)
	}
	key, _ = store.Key(parts) // a valid recipe has only finite numbers
	if cborcodec.Decode(c.kept.Get(key), &found) == nil {
		return found, key
	}
	// Release 0.3.0 kept a store for each stream, with exact samples, by the video's place.
	settings.Recipe.NearKeyFrames = false
	folder, _ := store.Key(settings)
	name, _ := store.Key(origin.Place())
	if old, _ := store.Existing(filepath.Join(c.kept.Dir, folder), featuresKind, new(any)); old != nil && old.Whole(old.Lookup(name), origin) && upToDate(old.Lookup(name), job.Clip) {
		found = readBag(old, old.Lookup(name), c.Recipe.Streams[stream])
		c.keep(key, found)
		return found, key
	}
	return keptBag{}, key
}

func (c *CachingExtractor) keep(key string, bag keptBag) {
	if data, err := cborcodec.Encode(bag); err == nil && key != "" && bag.Bag != nil {
		c.kept.Put(key, data)
	}
}

// readBag returns no bag where the files do not fit each other.
func readBag(from *store.Store, record store.Record, s recipe.Stream) keptBag {
	times, timesErr := npy.SavedValues[float64](from.Path(record, timesFile))
	values, err := npy.SavedValues[float32](from.Path(record, bagFile(s)))
	rows := len(times)
	if s.IsMotion() {
		rows = 1
	}
	if cmp.Or(timesErr, err) != nil || len(times) == 0 || len(values) == 0 || len(values)%rows != 0 {
		return keptBag{}
	}
	return keptBag{times, record.Still, slices.Collect(slices.Chunk(values, len(values)/rows)), record.Box}
}
