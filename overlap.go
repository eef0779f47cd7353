package actionrec

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// ErrOverlap is wrapped by the error for a test set that shares clips or groups with the training set.
var ErrOverlap = errors.New("the test set overlaps the training set")

// seen is a file, or a stretch of one, or a group, that a model was trained on.
type seen struct {
	_          struct{} `cbor:",toarray"`
	Mark       mark
	Start, End float64
}

func marksOf(samples []trainingSample) (all []seen) {
	for _, s := range samples {
		if all = append(all, seen{Mark: s.content, Start: s.Start, End: s.End}); s.Group != "" {
			all = append(all, seen{Mark: groupMark(s.Clip)})
		}
	}
	slices.SortFunc(all, func(a, b seen) int {
		return cmp.Or(cmp.Compare(a.Mark, b.Mark), cmp.Compare(a.Start, b.Start), cmp.Compare(a.End, b.End))
	})
	return slices.Compact(all)
}

// checkOverlap refuses test clips that were trained on, under any name, or whose group was.
func checkOverlap(training []seen, tests []Clip, content func(Clip) mark) error {
	stretches := map[mark][]seen{}
	for _, s := range training {
		stretches[s.Mark] = append(stretches[s.Mark], s)
	}
	var shared []string
	for _, clip := range tests {
		meets := func(s seen) bool {
			return s.Start < cmp.Or(clip.End, math.Inf(1)) && clip.Start < cmp.Or(s.End, math.Inf(1))
		}
		if slices.ContainsFunc(stretches[content(clip)], meets) {
			shared = append(shared, clip.Path+" is in both")
		} else if clip.Group != "" && stretches[groupMark(clip)] != nil {
			shared = append(shared, fmt.Sprintf("%s is of group %s, which is in both", clip.Path, clip.Group))
		}
	}
	if len(shared) > 0 {
		return fmt.Errorf("%w in %d of %d clips: %s", ErrOverlap, len(shared), len(tests), shared[0])
	}
	return nil
}
