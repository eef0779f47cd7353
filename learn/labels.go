package learn

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"actionrec/video"
)

// A LabelError is the fault of a list of labels, or of the classes of a training set.
type LabelError struct{ Err error }

func (e LabelError) Error() string { return e.Err.Error() }

// IsLabelError reports whether an error is a [LabelError].
func IsLabelError(err error) bool {
	_, is := errors.AsType[LabelError](err)
	return is
}

// CountClasses returns how many clips each class has. Every clip needs a label.
func CountClasses(clips []video.Clip) (map[string]int, error) {
	counts := map[string]int{}
	for _, clip := range clips {
		if clip.Label == "" {
			return nil, errNoLabel(clip)
		}
		counts[clip.Label]++
	}
	return counts, nil
}

var errNoClips = errors.New("there are no clips to train on")

func checkLabels(classes []string, clips []video.Clip) error {
	if len(classes) == 0 {
		return errNoClips
	}
	for _, clip := range clips {
		if clip.Label == "" {
			return errNoLabel(clip)
		}
		if _, known := slices.BinarySearch(classes, clip.Label); !known {
			return fmt.Errorf("%s: its label %q is not one of the %d classes trained on, such as %q; to test on it, give a model that knows it, or train with --folds",
				clip.Path, clip.Label, len(classes), classes[0])
		}
	}
	return nil
}

func errNoLabel(clip video.Clip) error {
	if _, err := os.Stat(clip.Path); err != nil {
		return fmt.Errorf("%s: %w", clip.Path, errors.Unwrap(err))
	}
	return fmt.Errorf("%s: has no label; name the folder that holds the classes' folders, or give it a label in a list", clip.Path)
}

// CheckCounts refuses too few clips, and two spellings of one class.
func CheckCounts(clipsByClass map[string]int) error {
	if len(clipsByClass) == 0 {
		return LabelError{errNoClips}
	}
	if err := checkSpellings(slices.Collect(maps.Keys(clipsByClass))); err != nil {
		return err
	}
	for _, label := range slices.Sorted(maps.Keys(clipsByClass)) {
		if n := clipsByClass[label]; n < 2 {
			return LabelError{fmt.Errorf("class %q needs at least two clips that can be read, and has %d", label, n)}
		}
	}
	return nil
}

func checkSpellings(labels []string) error {
	spellings := map[string]string{}
	for _, label := range labels {
		folded := strings.ToLower(label)
		if other, ok := spellings[folded]; ok {
			return LabelError{fmt.Errorf("classes %q and %q differ only in letter case; spell them alike, or rename one", min(label, other), max(label, other))}
		}
		spellings[folded] = label
	}
	return nil
}
