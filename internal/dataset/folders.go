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

var videoExtensions = strings.Fields(`.264 .265 .3g2 .3gp .3gpp .amv .asf .av1 .avi .dav .divx .dv .f4v .flv .gif .h264 .h265 .hevc .insv .ivf
	.m1v .m2t .m2ts .m2v .m4v .mjpeg .mjpg .mkv .mod .mov .mp4 .mpe .mpeg .mpg .mts .mxf .nut .ogg .ogm .ogv .qt .rm .rmvb .tod .ts .vob .vro
	.webm .wmv .wtv .xvid .y4m`)

// otherExtensions are of files that lie beside frames, may be large, and are not video.
var otherExtensions = strings.Fields(`.7z .aac .csv .db .flac .flo .gz .h5 .hdf5 .json .jsonl .log .m4a .mat .mp3 .npy .npz .pdf .pickle .pkl
	.psd .pt .pth .rar .tar .tgz .tsv .txt .wav .xlsx .xml .zip`)

func isVideo(name string) bool { return slices.Contains(videoExtensions, extension(name)) }

// hidden reports what systems leave in folders, such as .DS_Store and ._clip.mp4.
func hidden(entry os.DirEntry) bool {
	return strings.HasPrefix(entry.Name(), ".") || entry.Name() == "__MACOSX" || entry.Name() == "@eaDir"
}

// A place is a clip's path below the folder that was named, one name at a time.
type place []string

func (p place) path(top string) string { return filepath.Join(top, filepath.Join(p...)) }

func (p place) isBag() bool { return video.IsBag(p.path("")) }

// row takes the first folder that is not a part's for the class.
func (p place) row(top string, parts partFolders) row {
	found, folders := row{Clip: video.Clip{Path: p.path(top)}, anchor: top}, slices.Clone(p[:max(len(p)-1, 0)])
	if at := parts.depth; parts.name != nil && at < len(folders) && parts.name(folders[at]) != noPart {
		found.part, folders = parts.name(folders[at]), slices.Delete(folders, at, at+1)
		// An archive often unpacks as train/train.
		for len(folders) > at+1 && (folders[at] == p[at] || partNamed(folders[at]) == found.part) {
			folders = slices.Delete(folders, at, at+1)
		}
	}
	folders = append(folders, "", "")
	found.Label, found.subfolder = folders[0], folders[1]
	return found
}

// folder adds the clips below top.
func (r *reader) folder(top string) error {
	if _, err := os.Stat(filepath.Join(top, store.Private, "features")); err == nil && !r.VideosOnly && r.holdsOnlyResults(top) {
		return fmt.Errorf("%s: holds the output of extract; name the videos, and give this folder as --features", top)
	}
	var avoided []os.FileInfo
	if info, err := os.Stat(r.Except); err == nil {
		avoided = append(avoided, info)
	}
	places, err := r.walk(top, nil, avoided)
	if err != nil {
		return err
	}
	// Features that lie beside videos are not clips of their own.
	if r.VideosOnly || slices.ContainsFunc(places, func(p place) bool { return !p.isBag() }) {
		places = slices.DeleteFunc(places, place.isBag)
	}
	tree := treeOf(places)
	rows, parts := make([]row, len(places)), tree.parts()
	if parts.name == nil && r.Use != Everything {
		if err := tree.checkClasses(); err != nil {
			return fmt.Errorf("%s: %w", top, err)
		}
	}
	for i, p := range places {
		rows[i] = p.row(top, parts)
	}
	rows, err = r.takeParts(top, rows)
	r.add(rows...)
	return err
}

func (r *reader) holdsOnlyResults(top string) bool {
	inside := reader{Options: Options{VideosOnly: true}}
	return inside.folder(top) == nil && len(inside.Clips) == 0
}

// walk follows symbolic links, but never into a folder that it is already in.
func (r *reader) walk(top string, below place, avoided []os.FileInfo) (found []place, err error) {
	dir := below.path(top)
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(dir)
	if err != nil || (len(below) > 0 && slices.ContainsFunc(avoided, func(a os.FileInfo) bool { return os.SameFile(a, info) })) {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, hidden)
	var recordings []string
	if holdsFrames(dir, entries) {
		if recordings = recordingsBesideSnapshots(dir, entries); len(recordings) == 0 {
			return []place{below}, nil
		}
	}
	if len(entries) == 0 && len(below) > 0 {
		r.Ignored = append(r.Ignored, dir)
	}
	for _, entry := range entries {
		switch at := append(slices.Clone(below), entry.Name()); {
		case isFolder(dir, entry):
			inside, err := r.walk(top, at, append(avoided, info))
			if err != nil {
				return nil, err
			}
			found = append(found, inside...)
		case isVideo(entry.Name()) || video.IsBag(entry.Name()) || slices.Contains(recordings, entry.Name()):
			found = append(found, at)
		default:
			r.Ignored = append(r.Ignored, at.path(top))
		}
	}
	return found, nil
}

func isFolder(dir string, entry os.DirEntry) bool {
	if entry.Type()&os.ModeSymlink == 0 {
		return entry.IsDir()
	}
	// A broken link counts as a file, so that the decoder reports it.
	target, err := os.Stat(filepath.Join(dir, entry.Name()))
	return err == nil && target.IsDir()
}

// holdsFrames reports two pictures or more, with no known video or folder beside them.
func holdsFrames(dir string, entries []os.DirEntry) bool {
	frames := 0
	for _, entry := range entries {
		if isVideo(entry.Name()) || isFolder(dir, entry) {
			return false
		} else if video.IsFrame(entry.Name()) {
			frames++
		}
	}
	return frames >= 2
}

// recordingsBesideSnapshots returns the files of an unknown kind that each outweigh the few pictures beside them.
// Recorders have extensions of their own, and the decoder will say if one is not video.
func recordingsBesideSnapshots(dir string, entries []os.DirEntry) (names []string) {
	const mostSnapshots = 24
	size := func(name string) int64 {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return info.Size()
		}
		return 0
	}
	pictures, weight := 0, int64(0)
	for _, entry := range entries {
		if name := entry.Name(); video.IsFrame(name) {
			if pictures, weight = pictures+1, weight+size(name); pictures > mostSnapshots {
				return nil
			}
		} else if !video.IsPicture(name) && !slices.Contains(otherExtensions, extension(name)) {
			names = append(names, name)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return size(name) <= weight })
}
