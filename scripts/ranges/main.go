// Command ranges measures the activation ranges of the built-in networks, and writes them as JSON.
//
// Usage: ranges OUTPUT VIDEO...
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"actionrec"
	"actionrec/internal/atomicfile"
	"actionrec/internal/engine"
	"actionrec/internal/stream"
	"actionrec/models"
	"actionrec/recipe"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: ranges OUTPUT VIDEO...")
	}
	if err := run(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, output string, videos []string) error {
	all := map[string]models.Ranges{}
	var lock sync.Mutex
	var group errgroup.Group
	group.SetLimit(2) // VGG takes gigabytes in float
	for _, network := range slices.Backward(models.Catalogue()) {
		if network.Digest == "" {
			continue // ranges hold only for known weights
		}
		if network.Name == models.XCLIP {
			lock.Lock()
			all[models.RangesKey(network.Name, string(recipe.Frames))] = models.Ranges{}
			lock.Unlock()
			continue
		}
		for _, choices := range []actionrec.Choices{
			{Frames: network.Name, Flow: actionrec.NoStream, Samples: 2, Classic: true},
			{Frames: actionrec.NoStream, Flow: network.Name, Samples: 2, Classic: true},
		} {
			group.Go(func() error {
				r, err := choices.Recipe(ctx, models.Store{})
				if err != nil {
					return err
				}
				run, err := engine.New(engine.Options{Threads: 1})
				if err != nil {
					return err
				}
				defer run.Close()
				ranges, err := stream.MeasureRanges(ctx, r, videos, run)
				if choices.Frames == actionrec.NoStream {
					// Flow spans ±20 px but is mostly under one, which 8 bits cannot hold.
					delete(ranges, models.InputActivation)
				}
				lock.Lock()
				defer lock.Unlock()
				all[models.RangesKey(network.Name, string(r.Streams[0].Input))] = ranges
				return err
			})
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	text, err := json.Marshal(all)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(output, append(text, '\n'))
}
