// Package dataset turns what users name (files, folders, lists and official splits) into clips.
package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"actionrec/video"

	"golang.org/x/text/unicode/norm"
)

// Options say how lists are read.
type Options struct {
	// Root is the folder that a list's paths start from. By default it is the list's own, else the current one.
	Root        string
	SkipMissing bool
	// FrameRate is that of folders of frames. A table's own fps column comes first, unless ForceFrameRate is set.
	FrameRate      float64
	ForceFrameRate bool
	// FrameTimes returns when each of a video's frames is shown, and then when the last one ends. Times in frames need it.
	FrameTimes func(video.Source) ([]float64, error)
	Use        Use
	LabelMap   LabelMap
	// VideosOnly leaves out the .npy files in folders.
	VideosOnly bool
	// Except is a folder to stay out of: the output, whose frames would be found as input on the next run.
	Except string
}

// The frame rates that a folder of frames may have.
const (
	MinFrameRate = 0.01
	MaxFrameRate = 10_000
)

// A Set is the clips that some inputs name, each once, in order.
type Set struct {
	Clips []video.Clip
	// Ignored are the files in folders that are not clips, and the empty folders.
	Ignored []string
	// Missing counts the clips that lists name and that are absent.
	Missing int
	// Unreadable are the errors of videos whose frames could not be counted. Their clips are left out.
	Unreadable []error
	// Notes say which parts were used, and which columns were not.
	Notes []string
}

// Paths returns the clips' paths.
func (s Set) Paths() (paths []string) {
	for _, clip := range s.Clips {
		paths = append(paths, clip.Path)
	}
	return paths
}

type reader struct {
	Options
	Set
	anchors      []string // for each clip, the folder that its name starts below
	listed       int
	firstMissing string
	divided      bool // the last input has a train part and a held-out one
}

// Read takes a file that does not exist to be a clip, so that it is reported as any bad video is.
func Read(inputs []string, options Options) (Set, error) {
	r := reader{Options: options}
	for _, input := range inputs {
		if err := r.input(input); err != nil {
			return Set{}, err
		}
	}
	if err := cmp.Or(r.checkFound(inputs[0]), r.nameLabels()); err != nil {
		return r.Set, err
	}
	r.name()
	err := r.dropRepeats()
	return r.Set, err
}

// checkFound refuses absent clips, unless they may be skipped, and inputs that leave none.
func (r *reader) checkFound(firstInput string) error {
	if r.Missing > 0 && (!r.SkipMissing || len(r.Clips) == 0) {
		advice := "add --skip-missing to go on without them"
		if r.Missing == r.listed {
			advice = "if it is a list of videos, check the folder that its paths start from (--root)"
			if !r.SkipMissing {
				advice += ", or add --skip-missing"
			}
		}
		return fmt.Errorf("%s: %w, as are %d of the %d clips listed; %s", r.firstMissing, ErrAbsent, r.Missing, r.listed, advice)
	}
	if len(r.Clips) == 0 && len(r.Unreadable) > 0 {
		return r.Unreadable[0]
	} else if len(r.Clips) == 0 {
		return fmt.Errorf("%s: no clips for this use", firstInput)
	}
	return nil
}

func (r *reader) input(name string) (err error) {
	clips, listed := len(r.Clips), r.listed
	switch info, absent := os.Stat(name); {
	case absent == nil && info.IsDir():
		if err = r.folder(name); err == nil && len(r.Clips) == clips {
			err = fmt.Errorf("%s: no videos in it or below it%s", name, r.whyNone())
		}
	case absent == nil && (slices.Contains(listExtensions, extension(name)) || extension(name) == ".json"):
		// One class's HMDB51 file may have no clip of the part.
		if err = r.list(name); err == nil && r.listed == listed && (r.Use == Everything || r.Use == Folding) {
			err = fmt.Errorf("%s: not a video, and as a list it names none", name)
		}
	default:
		r.add(row{Clip: video.Clip{Path: name}, anchor: filepath.Dir(name)})
	}
	return err
}

// ErrAbsent is wrapped by the error for listed clips that do not exist.
var ErrAbsent = errors.New("absent")

func (r *reader) whyNone() string {
	if len(r.Ignored) == 0 {
		return ""
	}
	return fmt.Sprintf("; %d other things were left out, such as %s", len(r.Ignored), r.Ignored[len(r.Ignored)-1])
}

var namedGroup = regexp.MustCompile(`_g\d+_|(?i:person)\d+`)

// A row is a clip on its way from a list or a folder.
type row struct {
	video.Clip
	anchor    string // the folder that its name starts below
	subfolder string // below its class's folder
	part      part
	line      int
	stretch   stretch
	mustFit   bool    // the stretch, within its frames
	rate      float64 // of frames, as a table states it, or 0
}

// add takes a group from the clip, else from its name, else from its subfolder. Groups span classes, since a person or a place may too.
func (r *reader) add(rows ...row) {
	for _, row := range rows {
		clip := row.Clip
		named := strings.ToLower(strings.Trim(namedGroup.FindString(filepath.Base(clip.Path)), "_"))
		clip.Label, clip.Group = tidy(clip.Label), strings.ToLower(tidy(cmp.Or(clip.Group, named, row.subfolder)))
		clip.FrameRate = cmp.Or(clip.FrameRate, r.FrameRate)
		r.Clips, r.anchors = append(r.Clips, clip), append(r.anchors, row.anchor)
	}
}

// tidy keeps the form of an accent or a space from making two names of one.
func tidy(name string) string { return strings.Join(strings.Fields(norm.NFC.String(name)), " ") }

// name gives each clip its path below the deepest folder that holds all the inputs.
func (r *reader) name() {
	here, _ := os.Getwd() // without it, names fall back to the last part of each path
	absolute := func(path string) string {
		if filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(here, path)
	}
	top := absolute(r.anchors[0])
	for i, clip := range r.Clips {
		for _, dir := range []string{absolute(r.anchors[i]), filepath.Dir(absolute(clip.Path))} {
			for top != filepath.Dir(top) && !strings.HasPrefix(dir+"/", top+"/") {
				top = filepath.Dir(top)
			}
		}
	}
	for i, clip := range r.Clips {
		r.Clips[i].Name, _ = filepath.Rel(top, absolute(clip.Path))
	}
}

// NameApart names again, by their folders too, clips of separate inputs where two files have one name.
func NameApart(clips []video.Clip) {
	r, paths, shared := reader{Set: Set{Clips: clips}}, map[string]string{}, false
	for _, clip := range clips {
		shared = shared || cmp.Or(paths[clip.Name], clip.Path) != clip.Path
		paths[clip.Name], r.anchors = clip.Path, append(r.anchors, filepath.Dir(clip.Path))
	}
	if shared {
		r.name()
	}
}

// dropRepeats keeps each clip where it first comes, with the label and the group that any of its rows gives.
func (r *reader) dropRepeats() error {
	type identity struct {
		name       string
		start, end float64
	}
	places, kept := map[identity]int{}, r.Clips[:0]
	for _, clip := range r.Clips {
		at := identity{cmp.Or(clip.Name, clip.Path), clip.Start, clip.End}
		if _, seen := places[at]; !seen {
			places[at], kept = len(kept), append(kept, clip)
		}
		first := &kept[places[at]]
		first.Label, first.Group = cmp.Or(first.Label, clip.Label), cmp.Or(first.Group, clip.Group)
		if clip.Label != "" && clip.Label != first.Label {
			return fmt.Errorf("%s: is labelled both %q and %q", clip.Path, first.Label, clip.Label)
		}
	}
	r.Clips = kept
	return nil
}

func extension(path string) string { return strings.ToLower(filepath.Ext(path)) }
