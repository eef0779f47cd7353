package video

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A pictureSeries is pictures that are named alike, in order.
type pictureSeries []picture

// chooseSeries returns the one series that is the video. A picture that belongs to none, such as cover.jpg, is left out.
func chooseSeries(all pictureSeries) (pictureSeries, error) {
	if all.countsOn() {
		return all, nil
	}
	var found []pictureSeries
	for _, family := range all.splitBy(picture.prefix) {
		found = append(found, family.tellApart()...)
	}
	groups := len(found)
	found = slices.DeleteFunc(found, func(s pictureSeries) bool { return len(s) < 2 })
	if strays := groups - len(found); len(found) == 0 || 2*strays > len(all) {
		return all, nil // as a.jpg, b.jpg, c.jpg
	}
	if frames := withoutDerived(found); len(frames) > 0 {
		found = frames
	}
	if len(found) == 1 {
		return found[0], nil
	}
	var named []string
	for _, s := range found[:min(len(found), 4)] {
		named = append(named, fmt.Sprintf("%s to %s", s[0].name, s[len(s)-1].name))
	}
	return nil, fmt.Errorf("%w: it holds %d series of pictures (%s); give each video's frames a folder of their own",
		ErrNotVideo, len(found), strings.Join(named, ", "))
}

// countsOn reports whether the first number goes up by one from each picture to the next, whatever else changes.
func (s pictureSeries) countsOn() bool {
	last := 0
	for i, p := range s {
		number, err := strconv.Atoi(numberRun.FindString(p.stem))
		if err != nil || (i > 0 && number != last+1) {
			return false
		}
		last = number
	}
	return true
}

func (s pictureSeries) splitBy(key func(picture) string) (parts []pictureSeries) {
	places := map[string]int{}
	for _, p := range s {
		k := key(p)
		if _, seen := places[k]; !seen {
			places[k], parts = len(parts), append(parts, nil)
		}
		parts[places[k]] = append(parts[places[k]], p)
	}
	return parts
}

func (p picture) prefix() string {
	before, _, _ := strings.Cut(p.pattern, "0")
	return strings.TrimRight(before, " _-.(#")
}

// tellApart divides pictures that begin alike, where their numbers repeat: 1_left and 1_right, cam1_1 and cam2_1, or 1.jpg and 1.png.
func (s pictureSeries) tellApart() (parts []pictureSeries) {
	if changing := s.changingNumbers(); len(changing) > 0 && changing[0].values == len(s) {
		return []pictureSeries{s}
	}
	patterns := s.splitBy(func(p picture) string { return p.pattern })
	if 2*len(patterns) > len(s) {
		return []pictureSeries{s} // each name has a part of its own, such as a digest
	}
	for _, alike := range patterns {
		for _, source := range alike.bySource() {
			if len(source.splitBy(func(p picture) string { return p.order })) == len(source) {
				parts = append(parts, source)
			} else {
				parts = append(parts, source.splitBy(func(p picture) string { return filepath.Ext(p.name) })...)
			}
		}
	}
	return parts
}

var (
	letters = regexp.MustCompile(`\pL+`)
	// derivedWord names pictures that tools make from frames.
	derivedWord = regexp.MustCompile(`^(?:(?:optical|opt)?flow[xyuv]?|optical|tvl|d?[xyuv]|masks?|depth|disp|disparity|seg|segmentation|labels?|gt|` +
		`thumbs?|thumbnails?|preview|overlay|annotated|vis|heatmap|pose|diff|copy)$`)
)

// withoutDerived drops each series that only such words set apart from the others.
func withoutDerived(all []pictureSeries) (frames []pictureSeries) {
	words, uses := make([][]string, len(all)), map[string]int{}
	for i, s := range all {
		words[i] = slices.Compact(slices.Sorted(slices.Values(letters.FindAllString(s[0].pattern, -1))))
		for _, word := range words[i] {
			uses[word]++
		}
	}
	for i, s := range all {
		own := slices.DeleteFunc(words[i], func(word string) bool { return uses[word] == len(all) })
		if len(own) == 0 || slices.ContainsFunc(own, func(word string) bool { return !derivedWord.MatchString(word) }) {
			frames = append(frames, s)
		}
	}
	return frames
}
