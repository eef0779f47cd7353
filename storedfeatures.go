package actionrec

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"actionrec/internal/npy"
	"actionrec/internal/store"
	"actionrec/pooling"
)

// storedFeatures reads what [ExtractTo] wrote in a folder, and keeps other features in a private part of it.
type storedFeatures struct {
	streams   []Stream
	extracted *store.Store // nil if there is none
	records   map[store.Place]store.Record
	kept      map[bool]func() (*store.Store, error) // by whether the clip is mirrored
}

func openStoredFeatures(dir string, recipe Recipe) (_ *storedFeatures, err error) {
	s := &storedFeatures{streams: recipe.Streams, records: map[store.Place]store.Record{}, kept: map[bool]func() (*store.Store, error){}}
	recipe.Pooling = pooling.Settings{}
	for _, mirror := range []bool{false, true} {
		settings := featureSettings{Version: featureVersion, Recipe: recipe, Mirror: mirror}
		s.kept[mirror] = sync.OnceValues(func() (*store.Store, error) {
			key, err := store.Key(settings)
			if err != nil {
				return nil, err
			}
			return store.Open(filepath.Join(dir, store.Private, "kept", key), featuresKind, settings, false)
		})
	}

	var found featureSettings
	if s.extracted, err = store.Existing(dir, featuresKind, &found); s.extracted == nil || err != nil {
		return s, err
	}
	for stream := range recipe.Streams {
		if found.Version != featureVersion || found.Recipe.Samples != recipe.Samples || found.Recipe.find(recipe, stream) < 0 {
			return nil, fmt.Errorf("%s: its features were extracted with other networks, layers or samples; give the same recipe flags as then", dir)
		}
	}
	for record, err := range s.extracted.Records() {
		if err != nil {
			return nil, err
		}
		if record.Error == "" {
			s.records[record.Place()] = record
		}
	}
	return s, nil
}

// get returns stored features if they are current, and otherwise computes and keeps them.
// Keeping is only a saving: where the folder is read-only or full, the features are still returned.
func (s *storedFeatures) get(job job, compute func() (*Features, error)) (*Features, error) {
	origin, err := store.OriginOf(job.source())
	if err != nil {
		return compute()
	}
	if record, ok := s.records[origin.Place()]; ok && !job.mirror && s.extracted.Whole(record, origin) {
		if f, err := s.read(s.extracted, record); err == nil {
			return f, nil
		}
	}
	kept, err := s.kept[job.mirror]()
	name, keyErr := store.Key(origin.Place())
	if cmp.Or(err, keyErr) != nil {
		return compute()
	}
	entry, err := kept.Claim(name, origin)
	if err != nil {
		return compute()
	}
	defer entry.Release()
	if entry.Done() {
		if f, err := s.read(kept, entry.Record); err == nil {
			return f, nil
		}
	}
	f, err := compute()
	if err == nil {
		_ = s.write(entry, f)
	}
	return f, err
}

func (s *storedFeatures) read(from *store.Store, record store.Record) (f *Features, err error) {
	f = &Features{Still: record.Still}
	if f.Times, err = npy.SavedValues[float64](from.Path(record, timesFile)); err != nil {
		return nil, err
	}
	for _, stream := range s.streams {
		values, err := npy.SavedValues[float32](from.Path(record, stream.FileStem()+".npy"))
		if err != nil || len(f.Times) == 0 || len(values) == 0 || len(values)%len(f.Times) != 0 {
			return nil, cmp.Or(err, fmt.Errorf("%s: damaged", record.Name))
		}
		f.Bags = append(f.Bags, slices.Collect(slices.Chunk(values, len(values)/len(f.Times))))
	}
	return f, nil
}

func (s *storedFeatures) write(entry *store.Entry, f *Features) error {
	dir, err := entry.Stage()
	if err != nil {
		return err
	}
	entry.Samples, entry.Still = len(f.Times), f.Still
	err = npy.Save(filepath.Join(dir, timesFile), f.Times, len(f.Times))
	for stream, bag := range f.Bags {
		err = cmp.Or(err, npy.Save(filepath.Join(dir, s.streams[stream].FileStem()+".npy"), slices.Concat(bag...), len(bag), len(bag[0])))
	}
	if err != nil {
		return err
	}
	return entry.Commit(true)
}
