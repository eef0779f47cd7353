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
//
// There are only as many folds as some class has groups, so that a fold tests a share of every class. With
// more, the tested class would always be the one that is short in training, and the accuracy far too low.
func Folds(labels []int, groups []string) (folds []int, count int) {
	groupsOf := countByClass(labels, groups)
	for _, n := range groupsOf {
		count = max(count, min(n, FoldCount))
	}
	// Where classes share groups, a class may need one more fold so as not to lie in a single one.
	for ; ; count++ {
		folds = deal(labels, groups, count)
		spread := maps.EqualFunc(groupsOf, countByClass(labels, folds), func(groups, folds int) bool { return groups == 1 || folds > 1 })
		if spread || count == FoldCount {
			return folds, count
		}
	}
}

// countByClass returns how many different values each class's samples have.
func countByClass[T comparable](labels []int, values []T) map[int]int {
	type pair struct {
		label int
		value T
	}
	seen, counts := map[pair]bool{}, map[int]int{}
	for i, label := range labels {
		if p := (pair{label, values[i]}); !seen[p] {
			seen[p] = true
			counts[label]++
		}
	}
	return counts
}

// deal gives each group, the largest first, to the fold that has least of its classes.
func deal(labels []int, groups []string, count int) (folds []int) {
	members := map[string][]int{}
	for i, group := range groups {
		members[group] = append(members[group], i)
	}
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
	return folds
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
