package video

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
)

var pictureExtensions = []string{".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm"}

// IsPicture reports whether a file's name is that of a still picture.
func IsPicture(name string) bool {
	return slices.Contains(pictureExtensions, strings.ToLower(filepath.Ext(name)))
}

// IsFrame reports whether a file's name may be that of a frame. The flow_ pictures that denseflow writes beside frames are not.
func IsFrame(name string) bool {
	return IsPicture(name) && !strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "flow_")
}

// FrameNames lists the frames in a folder by the values in their names: 9.jpg before 10.jpg, and 0.04.jpg before 0.2.jpg.
// It leaves out pictures of other series, such as flow and masks, and fails if two series could each be the video.
func FrameNames(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, entry := range entries {
		if IsFrame(entry.Name()) && !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	frames, err := chooseSeries(inOrder(names))
	names = names[:0]
	for _, frame := range frames {
		names = append(names, frame.name)
	}
	return names, err
}

// A picture is a file's name, taken apart.
type picture struct {
	name, stem string
	order      string   // sorts as text
	numbers    []string // each sorts as text, by its value; 1.5 and 9.59.58 are one each
	pattern    string   // the stem in lower case, with 0 for each number
}

var (
	numberRun = regexp.MustCompile(`\d+(?:[.,]\d+)*`)
	digits    = regexp.MustCompile(`\d+`)
	withUnits = regexp.MustCompile(`(?:\d+(?:[.,]\d+)*\pL+)+`)
	goUnits   = strings.NewReplacer(",", ".", "sec", "s", "min", "m")
)

// stemOf drops the extension, and writes times such as 500ms and 1m30s in one unit.
func stemOf(name string) string {
	return withUnits.ReplaceAllStringFunc(strings.TrimSuffix(name, filepath.Ext(name)), func(text string) string {
		if length, err := time.ParseDuration(goUnits.Replace(text)); err == nil {
			return fmt.Sprint(length.Nanoseconds(), "ns")
		}
		return text
	})
}

// hasFractions tells 1.04, 1.2, 1.25, which are values, from 1.9, 1.10, 1.11, which are two counters.
func hasFractions(names []string) bool {
	counted := false
	for _, name := range names {
		for _, run := range numberRun.FindAllString(stemOf(name), -1) {
			if parts := digits.FindAllString(run, -1); len(parts) == 2 && len(parts[1]) > 1 {
				if strings.HasPrefix(parts[1], "0") {
					return true
				}
				counted = counted || strings.HasSuffix(parts[1], "0")
			}
		}
	}
	return !counted
}

// sortable pads a number on both sides of its point.
func sortable(whole, fraction string) string {
	return fmt.Sprintf("%030s", whole) + fraction + strings.Repeat("0", max(20-len(fraction), 0))
}

func inOrder(names []string) []picture {
	pictures, fractions := make([]picture, len(names)), hasFractions(names)
	for i, name := range names {
		p := picture{name: name, stem: stemOf(name)}
		p.pattern = numberRun.ReplaceAllString(strings.ToLower(p.stem), "0")
		p.order = numberRun.ReplaceAllStringFunc(p.stem, func(run string) string {
			parts := digits.FindAllString(run, -1)
			if fractions && len(parts) == 2 {
				run = sortable(parts[0], parts[1])
			} else {
				run = digits.ReplaceAllStringFunc(run, func(part string) string { return sortable(part, "") })
			}
			p.numbers = append(p.numbers, run)
			return run
		})
		if len(p.numbers) > 0 {
			p.order = strings.ToLower(p.order)
		}
		pictures[i] = p
	}
	slices.SortStableFunc(pictures, func(a, b picture) int { return cmp.Compare(a.order, b.order) })
	return pictures
}

// SortedDifferentlyBefore reports a folder whose frames release 0.3.0 read in another order, since it took every run of digits for a whole number.
func SortedDifferentlyBefore(dir string) bool {
	names, _ := FrameNames(dir)
	for i, name := range names {
		names[i] = digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%030s", number) })
	}
	return !slices.IsSorted(names)
}
