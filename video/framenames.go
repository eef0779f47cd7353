package video

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

var pictureExtensions = []string{".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff", ".ppm", ".pgm"}

// IsFrame reports whether a file's name is that of a frame. The flow_ pictures that denseflow writes beside frames are not.
func IsFrame(name string) bool {
	return slices.Contains(pictureExtensions, strings.ToLower(filepath.Ext(name))) &&
		!strings.HasPrefix(name, ".") && !strings.HasPrefix(name, "flow_")
}

var digits = regexp.MustCompile(`\d+`)

// FrameNames lists the frames in a folder, with 9.jpg before 10.jpg.
func FrameNames(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	order := map[string]string{}
	for _, entry := range entries {
		if name := entry.Name(); IsFrame(name) && !entry.IsDir() {
			names = append(names, name)
			order[name] = digits.ReplaceAllStringFunc(name, func(number string) string { return fmt.Sprintf("%030s", number) })
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(order[a], order[b]) })
	return names, err
}
