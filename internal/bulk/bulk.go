// Package bulk fills folders of results that can be resumed, and reuses the features in them.
package bulk

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"actionrec/decode"
	"actionrec/internal/engine"
	"actionrec/internal/output"
	"actionrec/internal/store"
	"actionrec/video"
)

// Options govern [ExtractTo] and [FlowTo].
type Options struct {
	engine.Options
	// Force redoes finished clips, and removes all of a folder's results if they were made with other settings.
	Force bool
	// NeverReplace refuses a folder of results made with other settings, even with Force.
	NeverReplace bool
	// Report, if set, is told of each clip as it ends, with its [video.Error] if it failed. Calls never overlap.
	Report func(clip video.Clip, err error)
	// Shard leaves out the clips of the other shards.
	Shard Shard
	// OneAtATime is for a caller that fills the threads with several calls at once.
	OneAtATime bool
	// Allow, if set, is asked about each clip and the folder of its results. A clip that it refuses fails, untouched.
	Allow func(path string) error
}

// A Summary counts the clips of a bulk run.
type Summary struct{ Made, Kept, Failed int }

// Plus returns the sum of two.
func (s Summary) Plus(other Summary) Summary {
	return Summary{s.Made + other.Made, s.Kept + other.Kept, s.Failed + other.Failed}
}

// A run fills a store, several clips at a time.
type run struct {
	Options
	store  *store.Store
	engine *engine.Engine
	name   func(video.Clip) string
	// fill writes a clip's results in a folder.
	fill func(ctx context.Context, clip video.Clip, dir string, record *store.Record, share int) error

	lock    sync.Mutex
	summary Summary
}

// mayReplace returns what agrees to the removal of results made with other settings, or nil without Force.
// It agrees only to a run that can be expected to work: all its inputs exist, one of them decodes, and it is ready.
func (o Options) mayReplace(ctx context.Context, e *engine.Engine, clips []video.Clip, ready func() error) func() error {
	if o.NeverReplace {
		return func() error {
			return errors.New("the folder holds results made with other settings, so choose another")
		}
	}
	if !o.Force {
		return nil
	}
	return func() error {
		for _, clip := range clips {
			if _, err := store.OriginOf(clip.Source()); err != nil {
				return err
			}
		}
		err, plans := errors.New("there are no videos"), []video.Plan{{Samples: 1, Colour: []video.Size{{ShortSide: 16}}}}
		for i := 0; err != nil && ctx.Err() == nil && i < len(clips); i++ {
			err = e.FanOut(ctx, clips[i], plans, 1, func(video.Sample) engine.Task { return nil })
		}
		if err != nil {
			return cmp.Or(ctx.Err(), err)
		}
		return ready()
	}
}

// do goes on past a clip's own faults, and stops at any other, such as a full disk.
func (b *run) do(ctx context.Context, clips []video.Clip) (Summary, error) {
	if err := b.Shard.Validate(); err != nil {
		return Summary{}, err
	}
	clips = slices.DeleteFunc(slices.Clone(clips), func(c video.Clip) bool { return !b.Shard.Has(c) })
	for len(clips) > 0 {
		var busy []video.Clip
		group, running := errgroup.WithContext(ctx)
		videos, share := b.engine.VideosAtOnce(), b.engine.Share(len(clips))
		if b.OneAtATime {
			videos, share = 1, 1
		}
		group.SetLimit(videos)
		for _, clip := range clips {
			if running.Err() != nil {
				break
			}
			group.Go(func() error {
				made, err := b.one(running, clip, share)
				b.lock.Lock()
				defer b.lock.Unlock()
				if errors.Is(err, store.ErrBusy) {
					busy = append(busy, clip)
					return nil
				}
				return b.count(clip, made, err)
			})
		}
		if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
			return b.summary, err
		}
		// Another process has these. Wait for it, since it may yet die.
		if clips = busy; len(busy) > 0 {
			time.Sleep(100 * time.Millisecond)
		}
	}
	return b.summary, nil
}

func (b *run) count(clip video.Clip, made bool, err error) error {
	switch {
	case video.IsError(err):
		b.summary.Failed++
	case err != nil:
		return err
	case made:
		b.summary.Made++
	default:
		b.summary.Kept++
	}
	if b.Report != nil {
		b.Report(clip, err)
	}
	return nil
}

func (b *run) allow(clip video.Clip, path string) error {
	if b.Allow == nil {
		return nil
	}
	if err := b.Allow(path); err != nil {
		return video.Errorf(clip.Path, "%w", err)
	}
	return nil
}

// upToDate is false for results that release 0.3.0 made of a video that it misread. It had decoded
// that very file without a crash, so opening it in this process is safe.
func upToDate(record store.Record, clip video.Clip) bool {
	return record.Reader > 0 || !decode.ReadDifferentlyBefore(clip.Source())
}

func (b *run) one(ctx context.Context, clip video.Clip, share int) (made bool, err error) {
	if err := b.allow(clip, clip.Path); err != nil {
		return false, err
	}
	origin, err := store.OriginOf(clip.Source())
	if err != nil {
		// A video that is out of reach for now keeps its results.
		return false, video.Error{Err: err}
	}
	entry, err := b.store.Claim(b.name(clip), origin)
	if err != nil {
		return false, err
	}
	defer entry.Release()
	if err := b.allow(clip, b.store.Path(entry.Record, "")); err != nil {
		return false, err
	}
	if !b.Force && entry.Done() && upToDate(entry.Record, clip) {
		return false, entry.Keep(clip.Label, clip.Group)
	}
	if err := entry.CheckFree(); err != nil {
		return false, video.Errorf(clip.Path, "%w", err)
	}
	dir, err := entry.Stage()
	if err != nil {
		return false, err
	}
	entry.Label, entry.Group = clip.Label, clip.Group
	err = b.fill(ctx, clip, dir, &entry.Record, share)
	if video.IsError(err) && !entry.Done() { // whole results of this very video outlive a second try that fails
		return false, cmp.Or(entry.Fail(err), err)
	} else if err != nil {
		return false, err
	}
	if err = entry.Commit(); errors.Is(err, output.ErrForeign) {
		err = video.Errorf(clip.Path, "%w", err)
	}
	return true, err
}
