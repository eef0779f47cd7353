package actionrec

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"actionrec/internal/npy"
	"actionrec/internal/store"
)

// storedFeatures reads what [ExtractTo] wrote in a folder, and keeps other features in a
// private part of it, each stream on its own, so that any recipe with that stream finds it.
type storedFeatures struct {
	streams   []storedStream
	extracted *store.Store // nil if there is none
	records   map[store.Place]store.Record
}

type storedStream struct {
	Stream
	extracted bool
	kept      map[bool]func() (*store.Store, error) // by whether the clip is mirrored
}

func openStoredFeatures(dir string, recipe Recipe, anyFeatures bool) (_ *storedFeatures, err error) {
	s := &storedFeatures{records: map[store.Place]store.Record{}}
	var found featureSettings
	if s.extracted, err = store.Existing(dir, featuresKind, &found); err != nil {
		return nil, err
	}
	for i, stream := range recipe.Streams {
		stored := storedStream{stream, found.Version == featureVersion && found.Recipe.Samples == recipe.Samples && found.Recipe.find(recipe, i) >= 0, map[bool]func() (*store.Store, error){}}
		for _, mirror := range []bool{false, true} {
			settings := featureSettings{Version: featureVersion, Recipe: recipe.alone(i), Mirror: mirror}
			stored.kept[mirror] = sync.OnceValues(func() (*store.Store, error) {
				key, err := store.Key(settings)
				if err != nil {
					return nil, err
				}
				return store.Open(filepath.Join(dir, store.Private, "kept", key), featuresKind, settings, false)
			})
		}
		s.streams = append(s.streams, stored)
	}
	if s.extracted == nil {
		return s, nil
	}
	if !anyFeatures && !slices.ContainsFunc(s.streams, func(s storedStream) bool { return s.extracted }) {
		return nil, fmt.Errorf("%s: its features were extracted with other networks, layers or samples; give the same recipe flags as then", dir)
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

// fill gives f the stored bags that are current, has compute fill the rest, and keeps those. s may be nil.
// Keeping is only a saving: where the folder is read-only or full, f is still filled.
func (s *storedFeatures) fill(f *Features, job job, compute func() error) error {
	if s == nil {
		return compute()
	}
	origin, err := store.OriginOf(job.Source())
	name, keyErr := store.Key(origin.Place())
	if cmp.Or(err, keyErr) != nil {
		return compute()
	}
	record, listed := s.records[origin.Place()]
	listed = listed && !job.mirror && s.extracted.Whole(record, origin)
	lacking := map[int]*store.Entry{}
	for i, stream := range s.streams {
		if f.Bags[i] != nil || (listed && stream.extracted && stream.read(f, i, s.extracted, record)) {
			continue
		}
		kept, err := stream.kept[job.mirror]()
		if err != nil {
			continue
		}
		entry, err := kept.Claim(name, origin)
		if err != nil {
			continue
		}
		defer entry.Release()
		if !entry.Done() || !stream.read(f, i, kept, entry.Record) {
			lacking[i] = entry
		}
	}
	if !slices.ContainsFunc(f.Bags, func(bag [][]float32) bool { return bag == nil }) {
		return nil
	}
	if err := compute(); err != nil {
		return err
	}
	for i, entry := range lacking {
		_ = s.streams[i].write(entry, f, f.Bags[i])
	}
	return nil
}

// read reports whether the files were whole.
func (s storedStream) read(f *Features, place int, from *store.Store, record store.Record) bool {
	times, timesErr := npy.SavedValues[float64](from.Path(record, timesFile))
	values, err := npy.SavedValues[float32](from.Path(record, s.bagFile()))
	rows := len(times)
	if s.isMotion() {
		rows = 1
	}
	if cmp.Or(timesErr, err) != nil || len(times) == 0 || len(values) == 0 || len(values)%rows != 0 {
		return false
	}
	// Trajectories are kept whatever the number of samples, so any other stream knows the times better.
	if f.Times == nil || s.Input != Trajectories {
		f.Times, f.Still = times, record.Still
	}
	f.Bags[place] = slices.Collect(slices.Chunk(values, len(values)/rows))
	return true
}

func (s storedStream) write(entry *store.Entry, f *Features, bag [][]float32) error {
	dir, err := entry.Stage()
	if err != nil {
		return err
	}
	entry.Samples, entry.Still = len(f.Times), f.Still
	err = npy.Save(filepath.Join(dir, timesFile), f.Times, len(f.Times))
	if err = cmp.Or(err, npy.Save(filepath.Join(dir, s.bagFile()), slices.Concat(bag...), len(bag), len(bag[0]))); err != nil {
		return err
	}
	return entry.Commit(true)
}
