package learn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sort"

	"actionrec/classify"
	"actionrec/events"
	"actionrec/internal/fingerprint"
	"actionrec/motion"
	"actionrec/pooling"
	"actionrec/recipe"
	"actionrec/sequence"
	"actionrec/video"
)

// Sequence returns what labels a recording's moments, or nil for a model of clips. Its labels are the classes, and then the background.
func (m *Model) Sequence() *sequence.Model { return m.content.Sequence }

func (m *Model) checkSequence() error {
	c := &m.content
	if len(c.Classes) == 0 || c.Streams != nil || c.Classifier != nil {
		return errMisfit
	}
	return cmp.Or(c.Recipe.SuitsRecordings(), c.Sequence.Check(len(c.Classes)+1, len(c.Recipe.Streams), motion.CueCount))
}

// A RecordingSet is annotated recordings with their footage.
type RecordingSet struct {
	recipe     recipe.Recipe
	budget     Budget
	recordings []annotatedFootage
}

type annotatedFootage struct {
	trainingSample
	footage sequence.Footage
	events  []events.Event // flat
}

// NewRecordingSet returns an empty set, for footage that is made by a recipe.
func NewRecordingSet(r recipe.Recipe, budget Budget) *RecordingSet {
	return &RecordingSet{recipe: r, budget: budget}
}

// CheckRecordings refuses recordings with nothing to learn, and two spellings of one class.
func CheckRecordings(recordings []events.Recording) error {
	classes := events.Labels(recordings)
	if len(classes) == 0 {
		return LabelError{errors.New("the recordings have no events to learn from")}
	}
	return checkSpellings(classes)
}

// CheckWithin refuses an event that starts well after the end of its video, as times in the wrong unit or for another file do.
func CheckWithin(r events.Recording, end float64) error {
	const slack = 5
	for _, e := range r.Events {
		if e.Start > end+slack && r.End == 0 {
			return video.Errorf(r.Path, "its event %q starts at %g s, and the video ends at %.1f s; check that the times are this video's, in seconds", e.Label, e.Start, end)
		}
	}
	return nil
}

// Add takes a recording whose footage has a moment or more.
func (s *RecordingSet) Add(r events.Recording, f sequence.Footage) {
	sample := trainingSample{Clip: r.Clip, fingerprint: fingerprint.Quick(r.Path)}
	s.recordings = append(s.recordings, annotatedFootage{sample, f, events.Within(events.Flatten(r.Events), f.Start, f.End)})
}

// Fit trains a model on the whole set.
func (s *RecordingSet) Fit(ctx context.Context) (*Model, error) {
	m, err := s.fit(ctx, s.recordings, false)
	if err == nil {
		m.content.Training, m.content.History = fingerprintsOf(s.samples()), &History{ClipsByClass: map[string]int{}}
		for _, r := range s.recordings {
			for _, e := range r.events {
				m.content.History.ClipsByClass[e.Label]++
			}
		}
	}
	return m, err
}

func (s *RecordingSet) samples() (all []trainingSample) {
	for _, r := range s.recordings {
		all = append(all, r.trainingSample)
	}
	return all
}

func classesOf(recordings []annotatedFootage) []string {
	var all []events.Recording
	for _, r := range recordings {
		all = append(all, events.Recording{Events: r.events})
	}
	return events.Labels(all)
}

func (s *RecordingSet) fit(ctx context.Context, recordings []annotatedFootage, filesOnly bool) (*Model, error) {
	classes := classesOf(recordings)
	if len(classes) == 0 {
		return nil, LabelError{errors.New("the recordings that can be read have no events to learn from")}
	}
	settings := sequence.Settings{Labels: len(classes) + 1, SVMPooling: s.recipe.Pooling.Method == pooling.SVMP, FilesOnly: filesOnly}
	for _, stream := range s.recipe.Streams {
		settings.Sees = append(settings.Sees, !stream.ReadsFlow())
	}
	var examples []sequence.Example
	for _, r := range recordings {
		examples = append(examples, sequence.Example{Footage: r.footage, Labels: r.labels(classes)})
	}
	m := &Model{content: modelContent{Recipe: s.recipe, Classes: classes}}
	err := s.budget(ctx, func(threads int) (err error) {
		settings.Threads = threads
		m.content.Sequence, err = sequence.Fit(ctx, examples, settings)
		return err
	})
	if errors.Is(err, sequence.ErrMisfit) {
		err = recipe.ErrLayerLength
	}
	return m, err
}

// labels gives each moment its class. An event that falls between two moments gets the later.
func (r annotatedFootage) labels(classes []string) []int {
	moments := r.footage.Moments
	from := func(time float64) int {
		return sort.Search(len(moments), func(i int) bool { return moments[i].Time >= time })
	}
	labels := slices.Repeat([]int{len(classes)}, len(moments))
	for _, e := range slices.Backward(r.events) {
		class, _ := slices.BinarySearch(classes, e.Label)
		for i, end := min(from(e.Start), len(moments)-1), from(e.End); ; {
			if labels[i], i = class, i+1; i >= end {
				break
			}
		}
	}
	return labels
}

// EventsOf returns the events that a model of recordings finds in some footage.
func (m *Model) EventsOf(f sequence.Footage) (all []events.Event, _ error) {
	found, err := m.content.Sequence.Label(f)
	for _, e := range found {
		if e.Label < len(m.content.Classes) {
			all = append(all, events.Event{Start: e.Start, End: e.End, Label: m.content.Classes[e.Label]})
		}
	}
	return all, err
}

// HeldOut is the outcome of cross-validation on recordings. It has none where they are all of one group.
type HeldOut struct {
	Recordings    []events.Comparison
	Folds, Groups int
}

// CrossValidate labels each recording with a model that saw none of its group. A recording with no group is its own, and so are its copies.
func (s *RecordingSet) CrossValidate(ctx context.Context, progress func(done, total int)) (HeldOut, error) {
	folds, held := s.folds()
	if held.Groups < 2 {
		return held, nil
	}
	held.Recordings = make([]events.Comparison, len(s.recordings))
	for fold := range held.Folds {
		progress(fold, held.Folds)
		var training []annotatedFootage
		for i, r := range s.recordings {
			if folds[i] != fold {
				training = append(training, r)
			}
		}
		m, err := s.fit(ctx, training, true)
		if err != nil && !IsLabelError(err) { // with no events to learn from, none is found
			return HeldOut{}, err
		}
		for i, r := range s.recordings {
			if folds[i] != fold {
				continue
			}
			var found []events.Event
			if m != nil {
				if found, err = m.EventsOf(r.footage); err != nil {
					return HeldOut{}, fmt.Errorf("%s: %w", r.Path, err)
				}
			}
			held.Recordings[i] = events.Compare(r.Path, r.footage.Start, r.footage.End, r.events, found)
		}
	}
	return held, nil
}

// folds spreads each class's events over them as evenly as the groups allow.
func (s *RecordingSet) folds() (folds []int, held HeldOut) {
	samples, classes := s.samples(), classesOf(s.recordings)
	joinCopies(samples, new(fingerprint.Reader))
	var labels, firsts []int
	var groups []string
	for i, r := range s.recordings {
		firsts, labels, groups = append(firsts, len(labels)), append(labels, len(classes)), append(groups, samples[i].group)
		for _, e := range r.events {
			labels, groups = append(labels, slices.Index(classes, e.Label)), append(groups, samples[i].group)
		}
	}
	ofEvents, count := classify.Folds(labels, groups)
	for _, first := range firsts {
		folds = append(folds, ofEvents[first])
	}
	return folds, HeldOut{Folds: count, Groups: len(slices.Compact(slices.Sorted(slices.Values(groups))))}
}

// CheckTestRecordings refuses events of a class that the model lacks, and videos and groups that it was trained on.
func (m *Model) CheckTestRecordings(recordings []events.Recording) error {
	var clips, labelled []video.Clip
	for _, r := range recordings {
		clips = append(clips, r.Clip)
		for _, label := range events.Labels([]events.Recording{r}) {
			labelled = append(labelled, video.Clip{Path: r.Path, Label: label})
		}
	}
	return cmp.Or(checkLabels(m.content.Classes, labelled), checkOverlap(m.content.Training, clips, fingerprint.Quick))
}
