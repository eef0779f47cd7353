package dataset

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// partFolders says how deep the folders that are parts lie, and which part a folder there is. With no parts, name is nil.
type partFolders struct {
	depth int
	name  func(folder string) part
}

// A folderTree gives the subfolders of each top folder that holds clips.
type folderTree map[string]map[string]bool

func treeOf(clips []place) folderTree {
	tree := folderTree{}
	for _, clip := range clips {
		if len(clip) > 1 && tree[clip[0]] == nil {
			tree[clip[0]] = map[string]bool{}
		}
		if len(clip) > 2 {
			tree[clip[0]][clip[1]] = true
		}
	}
	return tree
}

// byPart sorts folders by the part that name gives them.
func byPart[V any](folders map[string]V, name func(string) part) map[part][]string {
	sorted := map[part][]string{}
	for _, folder := range slices.Sorted(maps.Keys(folders)) {
		sorted[name(folder)] = append(sorted[name(folder)], folder)
	}
	return sorted
}

// partNaming returns the way to read folders that are a train part and a held-out one, or nil.
// Names such as ucf_train count only where each folder is a different part.
func partNaming[V any](folders map[string]V) func(string) part {
	divides := func(sorted map[part][]string) bool {
		return sorted[trainPart] != nil && (sorted[validationPart] != nil || sorted[testPart] != nil)
	}
	if worded := byPart(folders, partWithin); divides(worded) && worded[noPart] == nil && len(worded) == len(folders) {
		return partWithin
	} else if divides(byPart(folders, partNamed)) {
		return partNamed
	}
	return nil
}

// parts finds train/CLASS and CLASS/train. Beside other folders, one called train or testing is a class.
func (tree folderTree) parts() partFolders {
	holdClasses := func(name func(string) part) bool {
		return slices.ContainsFunc(slices.Collect(maps.Keys(tree)), func(folder string) bool { return name(folder) != noPart && len(tree[folder]) > 0 })
	}
	if plain := byPart(tree, partNamed); plain[noPart] == nil && (len(plain) > 1 || holdClasses(partNamed)) {
		return partFolders{0, partNamed}
	} else if name := partNaming(tree); name != nil && holdClasses(name) {
		return partFolders{0, name}
	}
	for _, class := range slices.Sorted(maps.Keys(tree)) {
		if name := partNaming(tree[class]); name != nil {
			return partFolders{1, name}
		}
	}
	return partFolders{}
}

// checkClasses refuses top folders that may as well be parts: one has the word "train", and shares subfolders with one of a few others.
func (tree folderTree) checkClasses() error {
	const mostUnknownParts = 2
	if len(byPart(tree, partWithin)[noPart]) > mostUnknownParts {
		return nil
	}
	folders := slices.Sorted(maps.Keys(tree))
	for _, train := range folders {
		if partWithin(train) != trainPart && !strings.EqualFold(train, "trainval") {
			continue
		}
		for _, other := range folders {
			shared := slices.DeleteFunc(slices.Sorted(maps.Keys(tree[train])), func(name string) bool { return !tree[other][name] || namedGroup.MatchString(name) })
			if other != train && len(shared) > 1 {
				return fmt.Errorf("%q and %q both hold %q and %q, so they may be parts or classes; if parts, name the one to use, or call them train and test; "+
					"if classes, rename %[1]q, or give the clips in a list", train, other, shared[0], shared[1])
			}
		}
	}
	return nil
}
