package video

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
)

// A Clip is a video file, a folder of frames or a .npy bag of features. Only Path is needed.
type Clip struct {
	Path, Label string
	// Group names the scene or the person. Cross-validation never splits a group. Empty means the file alone.
	Group string
	// Start and End choose a stretch, in seconds. An End of 0 means the last frame.
	Start, End float64
	// FrameRate is that of a folder of frames. Zero means 25.
	FrameRate float64
	// Region, if set, is the only part of the picture to read.
	Region Box `json:",omitzero"`
	// Name is its relative path in a folder of results. Empty means the last part of Path.
	Name string
}

// Clips returns a clip for each path.
func Clips(paths ...string) []Clip {
	clips := make([]Clip, len(paths))
	for i, path := range paths {
		clips[i].Path = path
	}
	return clips
}

// IsBag reports whether a path names a .npy bag of features, and not a video.
func IsBag(path string) bool { return strings.EqualFold(filepath.Ext(path), ".npy") }

// Source returns what a decoder reads of the clip.
func (c Clip) Source() Source {
	return Source{Path: c.Path, Start: c.Start, End: c.End, FrameRate: c.FrameRate, Region: c.Region}
}

// Stretch returns @START-END, which tells the stretches of one file apart, or "" for a whole file.
func (c Clip) Stretch() string {
	if c.Start == 0 && c.End == 0 {
		return ""
	}
	return fmt.Sprintf("@%g-%g", c.Start, c.End)
}

// LocalName returns Name, or else the last part of Path. It never leads out of a folder.
func (c Clip) LocalName() string {
	if filepath.IsLocal(c.Name) && filepath.Clean(c.Name) != "." {
		return filepath.Clean(c.Name)
	}
	absolute, _ := filepath.Abs(c.Path) // for a folder of frames given as "."
	return filepath.Base(absolute)
}

// UniqueName tells a clip from the others of its run, stretches of one file included.
func (c Clip) UniqueName() string { return c.LocalName() + c.Stretch() }

// GroupOrPath returns what cross-validation keeps together.
func (c Clip) GroupOrPath() string { return cmp.Or(c.Group, c.Path) }
