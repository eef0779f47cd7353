package dataset

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"actionrec/events"
	"actionrec/video"
)

// ReadRecordings takes each video that the inputs name to be annotated throughout. Besides what [Read] takes, an input may be
// an export of BORIS or Label Studio, or ActivityNet's JSON. A label with no times holds for its whole video.
// The set has a clip for each event, and says what was left out.
func ReadRecordings(inputs []string, options Options) ([]events.Recording, Set, error) {
	r := reader{Options: options}
	r.VideosOnly = true
	for _, input := range inputs {
		var err error
		if info, absent := os.Stat(input); absent == nil && !info.IsDir() && (slices.Contains(listExtensions, extension(input)) || extension(input) == ".json") {
			err = r.annotationFile(input)
		} else if absent != nil && !isVideo(input) {
			err = fmt.Errorf("%s: %w", input, errors.Unwrap(absent))
		} else {
			err = r.input(input)
		}
		if err != nil {
			return nil, Set{}, err
		}
	}
	if err := cmp.Or(r.checkFound(inputs[0]), r.nameLabels()); err != nil {
		return nil, r.Set, err
	}
	r.name()
	recordings, err := r.recordings()
	return recordings, r.Set, err
}

// ParseRecordings reads one file of annotations whose videos are not on this machine's disk, and leaves their paths as written.
// It touches no file. Only options.FrameTimes can tell it of a video's frames or length.
func ParseRecordings(name string, text io.Reader, options Options) ([]events.Recording, Set, error) {
	r := reader{Options: options}
	lines, err := linesOf(text)
	if err != nil {
		return nil, Set{}, fmt.Errorf("%s: %w", name, err)
	}
	asWritten := func(written string) location { return location{path: written, found: true} }
	if err := r.annotations(name, lines, &finder{exactly: asWritten}); err != nil {
		return nil, Set{}, err
	}
	recordings, err := r.recordings()
	return recordings, r.Set, err
}

func (r *reader) annotationFile(name string) error {
	lines, err := readLines(name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	bases := r.basesOf(name)
	return r.annotations(name, lines, &finder{exactly: func(written string) location { return locate(bases, written) }, top: bases[0]})
}

func (r *reader) annotations(name string, lines []string, videos *finder) error {
	first := len(r.Notes)
	rows, find, err := r.annotationRows(lines, videos)
	for i := range r.Notes[first:] {
		r.Notes[first+i] = name + ": " + r.Notes[first+i]
	}
	if err == nil && len(rows) == 0 {
		err = errors.New("it names no annotated video")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	if rows, err = r.takeParts(name, withUsableParts(rows)); err != nil {
		return err
	}
	rows = r.locateRows(name, find, rows)
	if err = videos.doubt; err == nil {
		rows, err = r.timeRows(rows)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	r.add(rows...)
	return nil
}

// annotationRows returns a row for each event, or with no label for a video alone, and the way to find their paths.
func (r *reader) annotationRows(lines []string, videos *finder) (rows []row, find func(string) location, err error) {
	if text := strings.TrimSpace(strings.Join(lines, "\n")); startsAsJSON.MatchString(text) {
		rows, err = r.jsonRows([]byte(text))
		return rows, videos.anywhere, err
	}
	if t, found := findBORISTable(lines); found {
		rows, err = t.rows(lines, func(written string) (float64, error) { return r.lengthOf(written, videos) })
		return rows, videos.anywhere, err
	}
	exists := func(written string) bool { return videos.exactly(asTyped(written)).found }
	t, found := findClipTable(lines, exists)
	if !found {
		return nil, nil, errors.New("it has no header such as path,label,start,end, and is not an export of BORIS or Label Studio, or ActivityNet's JSON")
	}
	t.ofEvents = true
	rows, unused, err := t.rows(lines)
	if unused = slices.DeleteFunc(unused, ownColumn.MatchString); len(unused) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("not using these columns: %s.", strings.Join(unused, ", ")))
	}
	for i, row := range rows {
		if row.Label == "" && (row.stretch.start.kind != absent || row.stretch.end.kind != absent) {
			return nil, nil, row.fault("the event has no label; write %s for the time between events, or leave it out", events.Background)
		} else if row.stretch.start.kind == absent && row.stretch.end.kind != absent {
			return nil, nil, row.fault("the event has an end and no start; write 0 for the start of the video")
		}
		rows[i].Path, rows[i].Label = asTyped(row.Path), asTyped(row.Label)
	}
	return rows, videos.exactly, cmp.Or(err, checkSingleLabels(rows))
}

var (
	startsAsJSON = regexp.MustCompile(`^(?:\{|\[\s*[{\]])`)
	// ownColumn is one that a timeline's table has beside its events.
	ownColumn = regexp.MustCompile(`^"(?:probability|score|by)"$`)
	// guarded is text that was kept from running as a formula in a spreadsheet.
	guarded = regexp.MustCompile(`^'( *[-=+@])`)
)

func asTyped(cell string) string { return guarded.ReplaceAllString(cell, "$1") }

// withUsableParts allows for files that hold one part alone, and for THUMOS, whose training part is called validation.
func withUsableParts(rows []row) []row {
	has := map[part]bool{}
	for _, row := range rows {
		has[row.part] = true
	}
	for i, row := range rows {
		if len(has) == 1 {
			rows[i].part = noPart
		} else if !has[trainPart] && row.part == validationPart {
			rows[i].part = trainPart
		}
	}
	return rows
}

// lengthOf returns the seconds of a video that an export names.
func (r *reader) lengthOf(written string, videos *finder) (float64, error) {
	at := videos.anywhere(written)
	if !at.found || r.FrameTimes == nil {
		return 0, cmp.Or(videos.doubt, fmt.Errorf("%.200s: %w", written, ErrAbsent))
	}
	times, err := r.FrameTimes(video.Source{Path: at.path, FrameRate: r.FrameRate})
	if err != nil {
		return 0, err
	}
	return times[len(times)-1], nil
}

// recordings gathers the clips by their video. One with several subjects is a group of its own.
func (r *reader) recordings() (all []events.Recording, _ error) {
	places, shared := map[string]int{}, map[int]bool{}
	for _, clip := range r.Clips {
		name := cmp.Or(clip.Name, clip.Path)
		if _, seen := places[name]; !seen {
			whole := video.Clip{Path: clip.Path, Name: clip.Name, FrameRate: clip.FrameRate}
			places[name], all = len(all), append(all, events.Recording{Clip: whole})
		}
		recording := &all[places[name]]
		if recording.Group = cmp.Or(recording.Group, clip.Group); clip.Group != "" && clip.Group != recording.Group {
			shared[places[name]] = true
		}
		if clip.Label != "" && !strings.EqualFold(clip.Label, events.Background) {
			recording.Events = append(recording.Events, events.Event{Start: clip.Start, End: cmp.Or(clip.End, math.Inf(1)), Label: clip.Label})
		}
	}
	var empty []string
	for i, recording := range all {
		if shared[i] {
			all[i].Group = ""
		}
		if len(recording.Events) == 0 {
			empty = append(empty, recording.Path)
		}
	}
	if len(empty) > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("%d of the %d recordings have no events, such as %s, and count as background throughout.", len(empty), len(all), empty[0]))
	}
	return all, r.checkOverlaps(all)
}

// checkOverlaps notes that events interrupt each other. It refuses labels that run side by side, which one timeline cannot hold.
func (r *reader) checkOverlaps(recordings []events.Recording) error {
	const mostOfALabel, mostOfAll = 0.5, 0.25
	var hiddenInAll, shownInAll float64
	hidden, shown, worst, examples := map[string]float64{}, map[string]float64{}, map[string]float64{}, map[string]string{}
	for _, recording := range recordings {
		// An event that runs to the end of its video is a backdrop of unknown length.
		bounded := slices.DeleteFunc(slices.Clone(recording.Events), func(e events.Event) bool { return math.IsInf(e.End, 0) })
		for _, e := range events.Flatten(bounded) {
			shown[e.Label], shownInAll = shown[e.Label]+e.Seconds(), shownInAll+e.Seconds()
		}
		for _, o := range events.Overlaps(bounded) {
			hidden[o.Label], hiddenInAll = hidden[o.Label]+o.Seconds(), hiddenInAll+o.Seconds()
			for _, key := range []string{o.Label, ""} {
				if o.Seconds() > worst[key] {
					worst[key] = o.Seconds()
					examples[key] = fmt.Sprintf("%q overlaps %q from %g to %g s of %s", o.Winner, o.Label, toMicrosecond(o.Start), toMicrosecond(o.End), recording.Path)
				}
			}
		}
	}
	const advice = "a timeline has one label at a time, so keep one subject or one kind of behaviour, or give the combination a label of its own"
	for _, label := range events.Labels(recordings) {
		if share := hidden[label] / (hidden[label] + shown[label]); share > mostOfALabel {
			return fmt.Errorf("other events overlap %.0f%% of the time of %q, as %s; %s", 100*share, label, examples[label], advice)
		}
	}
	if hiddenInAll > mostOfAll*shownInAll {
		return fmt.Errorf("events with different labels overlap for %.0f s of the %.0f s that are annotated, as %s; %s", hiddenInAll, shownInAll, examples[""], advice)
	} else if hiddenInAll > 0 {
		r.Notes = append(r.Notes, fmt.Sprintf("Events overlap for %.1f s in all, as %s. The shorter of two interrupts the longer.", hiddenInAll, examples[""]))
	}
	return nil
}
