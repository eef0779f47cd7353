// Package dataset finds videos in folders, with their classes and groups.
package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"actionrec"
)

var videoExtensions = strings.Fields(`.264 .265 .3g2 .3gp .asf .avi .divx .dv .f4v .flv .gif .h264 .h265 .hevc .ivf .m1v .m2t .m2ts
	.m2v .m4v .mjpeg .mkv .mod .mov .mp4 .mpe .mpeg .mpg .mts .mxf .nut .ogg .ogv .qt .rm .rmvb .ts .vob .webm .wmv .y4m`)

// hidden reports what systems leave in folders, such as .DS_Store and ._clip.mp4.
func hidden(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__MACOSX" || name == "@eaDir"
}

// A Listing holds the paths under a folder, in order of name.
type Listing struct {
	Videos, Others []string
}

// List searches a folder and those below it. It follows symbolic links, and enters each folder once.
func List(dir string) (Listing, error) {
	var l Listing
	err := l.walk(dir, map[string]bool{})
	return l, err
}

func (l *Listing) walk(dir string, entered map[string]bool) error {
	resolved, err := filepath.EvalSymlinks(dir)
	if err == nil {
		resolved, err = filepath.Abs(resolved)
	}
	if err != nil || entered[resolved] {
		return err
	}
	entered[resolved] = true
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if hidden(entry.Name()) {
			continue
		}
		path := filepath.Join(dir, entry.Name())
		// A broken link counts as a file, so that the decoder reports it.
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			if err := l.walk(path, entered); err != nil {
				return err
			}
		} else if slices.Contains(videoExtensions, strings.ToLower(filepath.Ext(path))) {
			l.Videos = append(l.Videos, path)
		} else {
			l.Others = append(l.Others, path)
		}
	}
	return nil
}

// Classes reads a folder that holds one folder for each class. It also returns the files that it left out.
func Classes(dir string) (clips []actionrec.Clip, ignored []string, err error) {
	listing, err := List(dir)
	if err != nil {
		return nil, nil, err
	}
	ignored = listing.Others
	for _, path := range listing.Videos {
		relative, err := filepath.Rel(dir, path)
		if err != nil {
			return nil, nil, err
		}
		if parts := strings.Split(relative, string(filepath.Separator)); len(parts) == 1 {
			ignored = append(ignored, path)
		} else {
			clips = append(clips, actionrec.Clip{Path: path, Label: parts[0], Group: group(parts[1:])})
		}
	}
	if len(clips) == 0 {
		return nil, nil, fmt.Errorf("%s: no videos in class folders; lay clips out as %s", dir, filepath.Join(dir, "CLASS", "clip.mp4"))
	}
	return clips, ignored, nil
}

var namedGroup = regexp.MustCompile(`_g\d+_|(?i:person)\d+`)

// group takes a clip's path below its class. Groups span classes, since a person or a place may too.
func group(path []string) string {
	if name := namedGroup.FindString(path[len(path)-1]); name != "" {
		return strings.ToLower(strings.Trim(name, "_"))
	}
	if len(path) > 1 {
		return path[0]
	}
	return ""
}
