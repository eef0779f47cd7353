package dataset

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"actionrec/internal/store"
	"actionrec/video"
)

var videoExtensions = strings.Fields(`.264 .265 .3g2 .3gp .asf .avi .divx .dv .f4v .flv .gif .h264 .h265 .hevc .ivf .m1v .m2t .m2ts
	.m2v .m4v .mjpeg .mkv .mod .mov .mp4 .mpe .mpeg .mpg .mts .mxf .nut .ogg .ogv .qt .rm .rmvb .ts .vob .webm .wmv .y4m`)

func isVideo(name string) bool { return slices.Contains(videoExtensions, extension(name)) }

// hidden reports what systems leave in folders, such as .DS_Store and ._clip.mp4.
func hidden(entry os.DirEntry) bool {
	return strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX" || entry.Name() == "@eaDir"
}

// folder adds the clips below top. A clip's first folder is its class, and its second its group.
func (r *reader) folder(top string) error {
	if _, err := os.Stat(filepath.Join(top, store.Private, "features")); err == nil && !r.VideosOnly && r.holdsOnlyResults(top) {
		return fmt.Errorf("%s: holds the output of extract; name the videos, and give this folder as --features", top)
	}
	before := len(r.Clips)
	var avoided []os.FileInfo
	if info, err := os.Stat(r.Except); err == nil {
		avoided = append(avoided, info)
	}
	if err := r.walk(top, nil, avoided); err != nil {
		return err
	}
	// Features that lie beside videos are not clips of their own.
	isBag := func(c video.Clip) bool { return video.IsBag(c.Path) }
	if r.VideosOnly || slices.ContainsFunc(r.Clips[before:], func(c video.Clip) bool { return !isBag(c) }) {
		r.Clips = append(r.Clips[:before], slices.DeleteFunc(r.Clips[before:], isBag)...)
		r.anchors = r.anchors[:len(r.Clips)]
	}
	return nil
}

func (r *reader) holdsOnlyResults(top string) bool {
	inside := reader{Options: Options{VideosOnly: true}}
	return inside.folder(top) == nil && len(inside.Clips) == 0
}

// walk follows symbolic links, but never into a folder that it is already in.
func (r *reader) walk(top string, below []string, avoided []os.FileInfo) error {
	dir := filepath.Join(top, filepath.Join(below...))
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	info, err := os.Stat(dir)
	if err != nil || (len(below) > 0 && slices.ContainsFunc(avoided, func(a os.FileInfo) bool { return os.SameFile(a, info) })) {
		return err
	}
	entries = slices.DeleteFunc(entries, hidden)
	isFolder := func(entry os.DirEntry) bool {
		if entry.Type()&os.ModeSymlink == 0 {
			return entry.IsDir()
		}
		// A broken link counts as a file, so that the decoder reports it.
		target, err := os.Stat(filepath.Join(dir, entry.Name()))
		return err == nil && target.IsDir()
	}
	found := func(parts []string) {
		folders := append(slices.Clone(parts[:max(len(parts)-1, 0)]), "", "")
		r.add(video.Clip{Path: filepath.Join(top, filepath.Join(parts...)), Label: folders[0]}, top, folders[1])
	}

	frames := 0
	for _, entry := range entries {
		if isVideo(entry.Name()) || isFolder(entry) {
			frames = 0
			break
		} else if video.IsFrame(entry.Name()) {
			frames++
		}
	}
	if frames >= 2 {
		found(below)
		return nil
	}
	if len(entries) == 0 && len(below) > 0 {
		r.Ignored = append(r.Ignored, dir)
	}
	for _, entry := range entries {
		switch parts := append(slices.Clone(below), entry.Name()); {
		case isFolder(entry):
			if err := r.walk(top, parts, append(avoided, info)); err != nil {
				return err
			}
		case isVideo(entry.Name()) || video.IsBag(entry.Name()):
			found(parts)
		default:
			r.Ignored = append(r.Ignored, filepath.Join(dir, entry.Name()))
		}
	}
	return nil
}
