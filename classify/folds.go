package classify

import (
	"cmp"
	"maps"
	"slices"
)

// FoldCount is the most folds that cross-validation uses.
const FoldCount = 6

// Folds returns a fold for each sample, keeping every group whole and spreading each
// class as evenly as that allows. It depends only on the labels and the groups' names.
func Folds(labels []int, groups []string) (folds []int, count int) {
	members := map[string][]int{}
	for i, group := range groups {
		members[group] = append(members[group], i)
	}
	count = min(FoldCount, len(members))
	names := slices.Sorted(maps.Keys(members))
	slices.SortStableFunc(names, func(a, b string) int { return len(members[b]) - len(members[a]) })

	folds = make([]int, len(labels))
	sizes, ofClass := make([]int, count), map[[2]int]int{}
	for _, name := range names {
		crowding := func(fold int) (sum int) {
			for _, i := range members[name] {
				sum += ofClass[[2]int{fold, labels[i]}]
			}
			return sum
		}
		best := 0
		for fold := range count {
			if cmp.Or(crowding(fold)-crowding(best), sizes[fold]-sizes[best]) < 0 {
				best = fold
			}
		}
		for _, i := range members[name] {
			folds[i] = best
			sizes[best]++
			ofClass[[2]int{best, labels[i]}]++
		}
	}
	return folds, count
}

// Testable reports which classes have samples outside a fold, and so can be tested in it.
// It reports none where that leaves fewer than two classes to train on.
func Testable(labels, folds []int, classes, fold int) []bool {
	known, count := make([]bool, classes), 0
	for i, label := range labels {
		if folds[i] != fold && !known[label] {
			known[label] = true
			count++
		}
	}
	if count < 2 {
		clear(known)
	}
	return known
}
