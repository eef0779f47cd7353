package serve

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"strings"

	"actionrec"
	"actionrec/events"
)

// A lesson is what the page gives to learn from.
type lesson struct {
	clips      []actionrec.Clip
	recordings []actionrec.Recording
}

func isOfALesson(field string) bool {
	return field == "recording" || field == "events" || strings.HasPrefix(field, "clip ")
}

// lessonOf reads a form. A clip's field is "clip", a space, and its label, percent-encoded.
// An annotated video's is "recording", and the field "events" has the events of each, in the same order.
func lessonOf(parts uploads) (l lesson, err error) {
	var annotated []string
	for _, part := range parts {
		switch kind, label, _ := strings.Cut(part.field, " "); kind {
		case "recording":
			annotated = append(annotated, part.path())
		case "events":
			if l.recordings, err = decodeRecordings(io.LimitReader(part.content(), maxTableBytes)); err != nil {
				return l, err
			}
		default:
			if label, err = url.PathUnescape(label); err != nil || strings.TrimSpace(label) == "" {
				return l, fmt.Errorf("%s: its action has no name", part.name)
			}
			l.clips = append(l.clips, actionrec.Clip{Path: part.path(), Label: strings.TrimSpace(label)})
		}
	}
	if len(annotated) != len(l.recordings) {
		return l, errors.New("the form must have one list of events for each recording")
	}
	// Only an upload is ever opened, whatever path the client wrote.
	for i, path := range annotated {
		l.recordings[i].Path = path
	}
	return l, nil
}

// learn also returns a sentence on how well the model did.
func (l lesson) learn(ctx context.Context, options actionrec.TrainOptions) (*actionrec.Model, string, error) {
	if len(l.recordings) > 0 {
		return l.learnTimelines(ctx, options)
	}
	model, report, err := actionrec.Train(ctx, actionrec.DefaultRecipe(), l.clips, options)
	tested := report.Validation.Predictions
	return model, fmt.Sprintf("It got %d of %d clips right when each was held out.", tested.Within(1), len(tested)), err
}

// learnTimelines takes a clip to be a recording of one event, as `train --recordings` does.
func (l lesson) learnTimelines(ctx context.Context, options actionrec.TrainOptions) (*actionrec.Model, string, error) {
	for _, clip := range l.clips {
		whole := []actionrec.Event{{End: math.Inf(1), Label: clip.Label}}
		l.recordings = append(l.recordings, actionrec.Recording{Clip: actionrec.Clip{Path: clip.Path}, Events: whole})
	}
	recipe, err := actionrec.Choices{}.RecordingsRecipe(ctx, options.Store)
	if err != nil {
		return nil, "", err
	}
	model, held, err := actionrec.TrainRecordings(ctx, recipe, l.recordings, options)
	if held.Recordings == nil {
		return model, "It is untested: that takes two videos, of different groups if they have any.", err
	}
	score := events.ScoreAll(held.Recordings)
	return model, fmt.Sprintf("On videos that were held out, it had %.0f%% of the annotated time right, and found %d of %d events.",
		100*score.TimeRight, score.Loose.Matched, score.Annotated), err
}
