package dataset

import (
	"cmp"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A finder finds the videos that an annotation tool names: by a path on another machine, by an address, or by an id.
type finder struct {
	exactly func(written string) location
	top     string // the folder to search

	byName  map[string][]string // the videos below top
	answers map[string]location
	named   map[string]string // how each video was written
	doubt   error             // of the first name that could mean two videos
}

var (
	uploadPrefix = regexp.MustCompile(`^[0-9a-f]{8}-`) // that Label Studio gives a file
	// notKept is what Label Studio drops from a file's name, once it has turned spaces into underscores.
	notKept = regexp.MustCompile(`[^\pL\pN._-]`)
)

// searchKey also drops the extension, and the v_ that ActivityNet's ids and files may or may not have.
func searchKey(name string) string {
	if isVideo(name) {
		name = strings.TrimSuffix(name, path.Ext(name))
	}
	return notKept.ReplaceAllString(strings.ToLower(strings.ReplaceAll(strings.TrimPrefix(tidy(name), "v_"), " ", "_")), "")
}

// pathIn returns the file's path in an address such as s3://bucket/a%20b.mp4 or /data/local-files/?d=a.mp4.
func pathIn(written string) string {
	address, err := url.Parse(written)
	if err == nil && (address.Host != "" || strings.HasPrefix(written, "/data/")) {
		return cmp.Or(address.Query().Get("d"), address.Path)
	}
	return strings.ReplaceAll(written, `\`, "/")
}

func (f *finder) anywhere(written string) location {
	if f.answers == nil {
		f.answers, f.named = map[string]location{}, map[string]string{}
	}
	at, known := f.answers[written]
	if known {
		return at
	}
	if at = f.exactly(written); !at.found {
		at = f.search(written)
	}
	if other, taken := f.named[at.path]; taken && at.found {
		f.doubt = cmp.Or(f.doubt, fmt.Errorf("%.200s and %.200s would both be %s; put the videos in folders named as theirs", other, written, at.path))
	}
	f.answers[written], f.named[at.path] = at, written
	return at
}

// search takes, of the videos of that name, the one whose path ends most like the written one.
func (f *finder) search(written string) location {
	if f.byName == nil {
		f.index()
	}
	wanted := strings.Split(pathIn(written), "/")
	name := wanted[len(wanted)-1]
	candidates := f.byName[searchKey(name)]
	if candidates == nil {
		name = uploadPrefix.ReplaceAllString(name, "")
		candidates = f.byName[searchKey(name)]
	}
	if candidates == nil {
		return location{}
	}
	likeness := func(candidate string) (score int) {
		parts := strings.Split(candidate, "/")
		if parts[len(parts)-1] == name {
			score++
		}
		for back := 2; back <= min(len(parts), len(wanted)) && strings.EqualFold(parts[len(parts)-back], wanted[len(wanted)-back]); back++ {
			score += 2
		}
		return score
	}
	slices.SortStableFunc(candidates, func(a, b string) int { return likeness(b) - likeness(a) })
	if len(candidates) > 1 && likeness(candidates[0]) == likeness(candidates[1]) {
		f.doubt = cmp.Or(f.doubt, fmt.Errorf("%.200s could be %s or %s; name the right folder with --root", written, candidates[0], candidates[1]))
	}
	return location{path: candidates[0], anchor: f.top, found: true}
}

func (f *finder) index() {
	// The folder may be someone's home.
	const deepest = 4
	f.byName = map[string][]string{}
	_ = filepath.WalkDir(f.top+"/", func(name string, entry fs.DirEntry, err error) error {
		below, _ := filepath.Rel(f.top, name)
		switch {
		case err != nil || below == ".": // a video in a folder that cannot be read is reported as absent
		case entry.IsDir() && (hidden(entry) || strings.Count(below, "/") >= deepest):
			return fs.SkipDir
		case !entry.IsDir() && !hidden(entry) && isVideo(name):
			f.byName[searchKey(entry.Name())] = append(f.byName[searchKey(entry.Name())], filepath.Clean(name))
		}
		return nil //nolint:nilerr // see above
	})
}
