package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An idIndex holds the videos and the folders of frames below one folder, by name without extensions.
type idIndex struct {
	top    string
	byName map[string][]location
}

var (
	// clipFolder matches the folders of frames, which are far too many to look into.
	clipFolder    = regexp.MustCompile(`^\d+$|_\d{6}_\d{6}$`)
	folderOfLists = regexp.MustCompile(`(?i)annot|label|list|split`)
)

// foldersOfClips adds, for a list in a folder such as annotations/, the data set's own folder.
func (r *reader) foldersOfClips(list string) []string {
	bases := r.basesOf(list)
	if own, _ := filepath.Abs(bases[0]); r.Root == "" && folderOfLists.MatchString(filepath.Base(own)) {
		bases = slices.Insert(bases, 1, filepath.Join(bases[0], ".."))
	}
	return bases
}

// indexOfIDs indexes the first of the folders that holds any of the rows' clips.
func indexOfIDs(tops []string, rows []row) (index idIndex) {
	for _, top := range tops {
		index = idIndex{top, map[string][]location{}}
		if index.add(top, 0); slices.ContainsFunc(rows, func(r row) bool { at, _, _ := index.find(r.Path); return at.found }) {
			break
		}
	}
	return index
}

func (x idIndex) add(dir string, depth int) {
	const deepest = 3             // as in videos/train/CLASS/
	entries, _ := os.ReadDir(dir) // clips in a folder that cannot be read are reported as absent
	for _, entry := range entries {
		at := location{path: filepath.Join(dir, entry.Name()), anchor: x.top, found: true, isFolder: isFolder(dir, entry)}
		if hidden(entry) || (!at.isFolder && !isVideo(entry.Name()) && !clipFolder.MatchString(entry.Name())) || (at.isFolder && isVideo(entry.Name())) {
			continue // a folder named as a video holds what extract made of it
		}
		name, _, _ := strings.Cut(entry.Name(), ".")
		if x.byName[name] = append(x.byName[name], at); at.isFolder && depth < deepest && !clipFolder.MatchString(name) {
			x.add(at.path, depth+1)
		}
	}
}

// find takes a clip beside the list before one further down, and a video before the frames that were made of it.
// It reports whether a Kinetics clip was found only by its id, without its times.
func (x idIndex) find(name string) (at location, shortened bool, doubt error) {
	found := x.byName[name]
	if parts := kineticsName.FindStringSubmatch(name); found == nil && parts != nil {
		found = x.byName[parts[1]]
		shortened = found != nil
	}
	for _, isWorse := range []func(location) bool{
		func(l location) bool { return filepath.Dir(l.path) != filepath.Clean(x.top) },
		func(l location) bool { return l.isFolder },
	} {
		if better := slices.DeleteFunc(slices.Clone(found), isWorse); len(better) > 0 {
			found = better
		}
	}
	switch len(found) {
	case 0:
		return location{}, false, nil
	case 1:
		return found[0], shortened, nil
	}
	return found[0], shortened, fmt.Errorf("%.200s could be %s or %s; name the right folder with --root", name, found[0].path, found[1].path)
}
