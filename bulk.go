package actionrec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"actionrec/internal/store"
)

// BulkOptions govern [ExtractTo] and [FlowTo].
type BulkOptions struct {
	Options
	// Force redoes finished clips, and removes all of a folder's results if they were made with other settings.
	Force bool
	// Report, if set, is told of each clip as it ends, with its [VideoError] if it failed. Calls never overlap.
	Report func(clip Clip, err error)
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

// A bulkRun fills a store, several clips at a time.
type bulkRun struct {
	BulkOptions
	store  *store.Store
	budget budget
	name   func(Clip) string
	// fill writes a clip's results in a folder.
	fill func(ctx context.Context, clip Clip, dir string, record *store.Record, share int) error

	lock    sync.Mutex
	summary Summary
}

// run goes on past a clip's own faults, and stops at any other, such as a full disk.
func (b *bulkRun) run(ctx context.Context, clips []Clip) (Summary, error) {
	if err := b.Shard.Validate(); err != nil {
		return Summary{}, err
	}
	clips = slices.DeleteFunc(slices.Clone(clips), func(c Clip) bool { return !b.Shard.Has(c) })
	for len(clips) > 0 {
		var busy []Clip
		group, running := errgroup.WithContext(ctx)
		videos, share := b.budget.videos(), b.budget.share(len(clips))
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

func (b *bulkRun) count(clip Clip, made bool, err error) error {
	switch {
	case IsVideoError(err):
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

func (b *bulkRun) allow(clip Clip, path string) error {
	if b.Allow == nil {
		return nil
	}
	if err := b.Allow(path); err != nil {
		return VideoError{fmt.Errorf("%s: %w", clip.Path, err)}
	}
	return nil
}

func (b *bulkRun) one(ctx context.Context, clip Clip, share int) (made bool, err error) {
	if err := b.allow(clip, clip.Path); err != nil {
		return false, err
	}
	origin, err := store.OriginOf(clip.Source())
	if err != nil {
		// A video that is out of reach for now keeps its results.
		return false, VideoError{err}
	}
	entry, err := b.store.Claim(b.name(clip), origin)
	if err != nil {
		return false, err
	}
	defer entry.Release()
	if err := b.allow(clip, b.store.Path(entry.Record, "")); err != nil {
		return false, err
	}
	if entry.Done() && !b.Force {
		return false, nil
	}
	dir, err := entry.Stage()
	if err != nil {
		return false, err
	}
	entry.Label, entry.Group = clip.Label, clip.Group
	err = b.fill(ctx, clip, dir, &entry.Record, share)
	if IsVideoError(err) {
		return false, cmp.Or(entry.Fail(err), err)
	} else if err != nil {
		return false, err
	}
	if err = entry.Commit(b.Force); errors.Is(err, store.ErrForeign) {
		err = VideoError{fmt.Errorf("%s: %w", clip.Path, err)}
	}
	return true, err
}
