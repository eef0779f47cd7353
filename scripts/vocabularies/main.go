// Command vocabularies learns the shipped vocabulary of each motion stream.
//
// Usage: vocabularies DIR VIDEO...
package main

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/fxamacker/cbor/v2"

	"actionrec"
	"actionrec/internal/atomicfile"
	"actionrec/internal/engine"
	"actionrec/internal/stream"
	"actionrec/models"
)

const streams = "histograms,trajectories,trajectory-words"

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, dir string, videos []string) error {
	choices := actionrec.Choices{Frames: actionrec.NoStream, Flow: actionrec.NoStream, Motion: streams, LearnVocabulary: true}
	recipe, err := choices.Recipe(ctx, models.Store{})
	if err != nil {
		return err
	}
	run, err := engine.New(engine.Options{})
	if err != nil {
		return err
	}
	if recipe, err = stream.LearnVocabularies(ctx, recipe, run, actionrec.Clips(videos...), func(_, _ int, err error) error { return err }); err != nil {
		return err
	}
	for i, name := range strings.Split(streams, ",") {
		data, err := cbor.Marshal(recipe.Streams[i].Vocabulary)
		if err != nil {
			return err
		}
		if err := atomicfile.WriteBytes(filepath.Join(dir, name+".cbor"), data); err != nil {
			return err
		}
	}
	return nil
}
