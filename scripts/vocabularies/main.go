// Command vocabularies learns the shipped vocabulary that a file is named after.
//
// Usage: vocabularies NAME.cbor VIDEO...
package main

import (
	"context"
	"fmt"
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

// shipped gives the choices behind each file.
var shipped = map[string]actionrec.Choices{
	"action-histograms": {Motion: "histograms"},
	"histograms":        {Motion: "histograms", Classic: true},
	"trajectories":      {Motion: "trajectories"},
	"trajectory-words":  {Motion: "trajectory-words"},
}

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string, videos []string) error {
	choices, known := shipped[strings.TrimSuffix(filepath.Base(path), ".cbor")]
	if !known {
		return fmt.Errorf("%s: no shipped vocabulary has that name", path)
	}
	choices.Frames, choices.Flow, choices.LearnVocabulary = actionrec.NoStream, actionrec.NoStream, true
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
	data, err := cbor.Marshal(recipe.Streams[0].Vocabulary)
	if err != nil {
		return err
	}
	return atomicfile.WriteBytes(path, data)
}
