package learn

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"actionrec/internal/fingerprint"
	"actionrec/video"
)

// ErrOverlap is wrapped by the error for a test set that shares clips or groups with the training set.
var ErrOverlap = errors.New("the test set overlaps the training set")

// trainedOn is a file, or a stretch of one, or a group, that a model remembers without naming it.
type trainedOn struct {
	_           struct{} `cbor:",toarray"`
	Fingerprint uint64
	Start, End  float64
}

// groupFingerprint holds the label too, since data sets number the groups of each class alike.
func groupFingerprint(c video.Clip) uint64 { return fingerprint.Of("group", c.Label, c.Group) }

func fingerprintsOf(samples []trainingSample) (all []trainedOn) {
	for _, s := range samples {
		if all = append(all, trainedOn{Fingerprint: s.fingerprint, Start: s.Start, End: s.End}); s.Group != "" {
			all = append(all, trainedOn{Fingerprint: groupFingerprint(s.Clip)})
		}
	}
	slices.SortFunc(all, func(a, b trainedOn) int {
		return cmp.Or(cmp.Compare(a.Fingerprint, b.Fingerprint), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	return slices.Compact(all)
}

// CheckTests refuses clips of a class that the model lacks, and clips and groups that it was trained on.
func (m *Model) CheckTests(clips []video.Clip) error {
	return cmp.Or(checkLabels(m.content.Classes, clips), checkOverlap(m.content.Training, clips, fingerprint.Quick))
}

// A Split is a training set and a test set.
type Split struct {
	Train, Test []video.Clip
	// Official splits are checked for overlap by path and group alone, so that they run as published even if they hold one video under two names.
	Official bool
}

// Check refuses halves that overlap, and test clips of a class that is not trained on.
func (split Split) Check() error {
	identify := fingerprint.Quick
	if split.Official {
		identify = func(path string) uint64 { return fingerprint.Of(path) }
	}
	classes, samples := numberClasses(samplesOf(split.Train, identify))
	return cmp.Or(checkLabels(classes, slices.Concat(split.Train, split.Test)), checkOverlap(fingerprintsOf(samples), split.Test, identify))
}

// checkOverlap refuses test clips that were trained on, under any name, or whose group was.
func checkOverlap(training []trainedOn, tests []video.Clip, identify func(path string) uint64) error {
	stretches := map[uint64][]trainedOn{}
	for _, s := range training {
		stretches[s.Fingerprint] = append(stretches[s.Fingerprint], s)
	}
	var shared []string
	for _, clip := range tests {
		meets := func(s trainedOn) bool {
			return s.Start < cmp.Or(clip.End, math.Inf(1)) && clip.Start < cmp.Or(s.End, math.Inf(1))
		}
		if slices.ContainsFunc(stretches[identify(clip.Path)], meets) {
			shared = append(shared, clip.Path+" is in both")
		} else if clip.Group != "" && stretches[groupFingerprint(clip)] != nil {
			shared = append(shared, fmt.Sprintf("%s is of group %s, which is in both", clip.Path, clip.Group))
		}
	}
	if len(shared) > 0 {
		return fmt.Errorf("%w in %d of %d clips: %s", ErrOverlap, len(shared), len(tests), shared[0])
	}
	return nil
}
