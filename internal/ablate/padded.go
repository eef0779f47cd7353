package ablate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"actionrec"
	"actionrec/internal/vec"
	"actionrec/learn"
	"actionrec/pooling"
)

// A version tells the copies of one clip in a training set apart. It takes the place of the clip's name.
type version string

const (
	trimmed           version = "trimmed"
	paddedForTraining version = "training"
	paddedForTesting  version = "testing"
)

// padding is unrelated video, through the default networks.
type padding struct {
	recipe    actionrec.Recipe
	negatives learn.NegativeBag
	videos    []*actionrec.Features
}

// readPadding refuses padding that is behind the negative bag too, which would favour SVMP.
func (r *run) readPadding() (p padding) {
	videos := [2][]string{r.Negatives, r.Padding}
	if len(r.Padding) == 0 {
		videos = alternate(r.Negatives)
	} else if len(r.Padding) < 2 || len(r.Negatives) == 0 {
		r.failed(fmt.Errorf("%s: padding needs two videos or more, and other videos for the negative bag", r.Padding[0]))
	}
	apart := actionrec.Split{Train: append(actionrec.Clips(videos[0]...), r.Clips...), Test: actionrec.Clips(videos[1]...)}
	for _, clips := range [][]actionrec.Clip{apart.Train, apart.Test} {
		for i := range clips {
			clips[i].Label = "any"
		}
	}
	if err := apart.Check(); err != nil {
		r.failed(fmt.Errorf("the padding must be no negative and no labelled clip, under any name: %w", err))
	}
	var err error
	p.recipe, err = actionrec.Choices{Classic: true, Motion: actionrec.NoStream, Classifier: actionrec.ClassifierRecipe{EqualWeights: true}}.Recipe(r.ctx, r.Store)
	r.failed(err)
	r.withExtractor(p.recipe, func(e *actionrec.Extractor) error {
		for features, err := range e.ExtractAll(r.ctx, actionrec.Clips(videos[1]...)) {
			if p.videos = append(p.videos, features); err != nil {
				return err
			}
		}
		p.negatives, err = e.Negatives(r.ctx, videos[0])
		return err
	})
	return p
}

func alternate[T any](items []T) (halves [2][]T) {
	for i, item := range items {
		halves[i%2] = append(halves[i%2], item)
	}
	return halves
}

// paddedTable tests the paper's claim, that SVMP wins where few frames show the action, on the default networks.
func (r *run) paddedTable(p padding) *Table {
	recipe, padding := p.recipe, p.videos
	var clips []actionrec.Clip
	var features []*actionrec.Features
	r.withExtractor(recipe, func(e *actionrec.Extractor) error {
		done := 0
		for f, err := range e.ExtractAll(r.ctx, r.Clips) {
			if err == nil {
				clips, features = append(clips, r.Clips[done]), append(features, f)
			} else if !actionrec.IsVideoError(err) { // a bad clip was reported with the other features
				return err
			}
			done++
		}
		return nil
	})

	t := &Table{Title: "Padded clips", Columns: []string{"Trimmed"}, Note: fmt.Sprintf(
		"The default networks, without histograms. A padded clip's samples are the clip's own, thinned out, inside those of one of %d unrelated "+
			"videos. Training and testing take different ones, and none is behind the negative bag.", len(padding))}
	shares := []float64{0.5, 0.8}
	if len(padding) < 2 {
		shares, t.Note = nil, "The default networks, without histograms. Padding needs two videos of its own, or four negatives."
	}
	rows := []struct {
		name    string
		pooling pooling.Settings
	}{
		{"SVMP + max, the default", recipe.Pooling},
		{"SVMP", pooling.Default()},
		{"SVMP, C = 0.1", pooling.Settings{Method: pooling.SVMP, C: 0.1}},
		{"SVMP, algorithm 1", pooling.Paper()},
		{"Mean", pooling.Settings{Method: pooling.Mean}},
		{"Max", pooling.Settings{Method: pooling.Max}},
		{"Rank", pooling.Settings{Method: pooling.Rank}},
		{"Scores averaged", pooling.Settings{Method: pooling.Scores}},
		{"Scores fused by an SVM", pooling.Settings{Method: pooling.ScoreFusion}},
	}
	for _, row := range rows {
		t.add(row.name, nil)
	}
	column := func(set *learn.TrainingSet, trained, tested version) {
		for i, row := range rows {
			recipe.Pooling = row.pooling
			t.Rows[i].Scores = append(t.Rows[i].Scores, r.scoreOn(set, recipe, trained, tested))
		}
	}
	random, halves := rand.New(rand.NewPCG(0, 0)), alternate(padding)
	for _, share := range append([]float64{0}, shares...) {
		set := learn.NewTrainingSet(recipe, p.negatives, r.budget)
		for i, clip := range clips {
			clip.Name = string(trimmed)
			set.Add(clip, features[i], false)
			for half := 0; share > 0 && half < 2; half++ {
				clip.Name = string([...]version{paddedForTraining, paddedForTesting}[half])
				set.Add(clip, Pad(features[i], halves[half][random.IntN(len(halves[half]))], share, random), false)
			}
		}
		if share == 0 {
			column(set, trimmed, trimmed)
			continue
		}
		t.Columns = append(t.Columns, fmt.Sprintf("%g%%, in tests only", 100*share), fmt.Sprintf("%g%%, in training too", 100*share))
		column(set, trimmed, paddedForTesting)
		column(set, paddedForTraining, paddedForTesting)
	}
	return t
}

// Pad returns the samples that a longer video would give, of which a share is padding, with the clip at a random place in it.
func Pad(clip, padding *actionrec.Features, share float64, random *rand.Rand) *actionrec.Features {
	samples := len(clip.Bags[0])
	own := int(math.Round((1 - share) * float64(samples)))
	start, padded := random.IntN(samples-own+1), &actionrec.Features{}
	for stream, bag := range clip.Bags {
		around := padding.Bags[stream]
		padded.Bags = append(padded.Bags, slices.Concat(around[:start], vec.Spread(bag, own), around[start+own:]))
	}
	return padded
}
