package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"actionrec/video"
)

// A studioTask is a video in Label Studio's export. In its JSON-MIN form the data and the regions are all keys of the task itself.
type studioTask struct {
	Data        map[string]json.RawMessage
	Annotations []studioAnnotation
}

type studioAnnotation struct {
	Result    []struct{ Value json.RawMessage }
	Cancelled bool   `json:"was_cancelled"`
	Truth     bool   `json:"ground_truth"`
	Updated   string `json:"updated_at"`
}

// A studioRegion counts frames from 1, and includes its last.
type studioRegion struct {
	Ranges []struct{ Start, End json.Number }
	Labels []string `json:"timelinelabels"`
	// A region of another kind may show the rate that frames are counted at.
	FramesCount, Duration float64
}

// A studioVersion is one person's annotation of a video.
type studioVersion struct {
	studioAnnotation
	regions []studioRegion
	rate    float64
}

func (r *reader) labelStudioRows(text []byte) (rows []row, err error) {
	var tasks []studioTask
	var flat []map[string]json.RawMessage
	if err := cmp.Or(json.Unmarshal(text, &tasks), json.Unmarshal(text, &flat)); err != nil {
		return nil, misfit("Label Studio's JSON", err)
	}
	versions := map[string][]studioVersion{}
	for i, task := range tasks {
		if task.Data == nil {
			task = studioTask{flat[i], []studioAnnotation{annotationAmong(flat[i])}}
		}
		path := videoAmong(task.Data)
		if path == "" {
			return nil, fmt.Errorf("task %d of the list names no video, so it is not Label Studio's JSON of timeline labels", i+1)
		}
		for _, a := range task.Annotations {
			if !a.Cancelled {
				versions[path] = append(versions[path], r.versionOf(a, task.Data))
			}
		}
	}
	var several, ownRate []string
	for _, path := range slices.Sorted(maps.Keys(versions)) {
		slices.Reverse(versions[path]) // with no times, the last in the file is the latest
		chosen := slices.MaxFunc(versions[path], func(a, b studioVersion) int { return cmp.Compare(a.precedence(), b.precedence()) })
		own, err := chosen.rows(path)
		if err != nil {
			return nil, err
		}
		if rows = append(rows, own...); len(versions[path]) > 1 && !chosen.Truth {
			several = append(several, path)
		}
		if chosen.rate == 0 {
			ownRate = append(ownRate, path)
		}
	}
	if len(rows) > 0 && !slices.ContainsFunc(rows, func(r row) bool { return r.Label != "" }) {
		return nil, errors.New("it has no timeline labels; in Label Studio, mark the events with the tag TimelineLabels")
	}
	if several != nil {
		r.Notes = append(r.Notes, fmt.Sprintf("%d videos were annotated more than once, such as %s; using the latest annotation of each.", len(several), several[0]))
	}
	if ownRate != nil {
		r.Notes = append(r.Notes, "it does not say at what rate Label Studio counted frames, so each video's own is taken. "+
			"If the project's frameRate is another, or was left at its default of 24, give it as --frame-rate.")
	}
	return rows, nil
}

func (a studioAnnotation) precedence() string { return fmt.Sprint(a.Truth, a.Updated) }

// annotationAmong gathers the regions of a JSON-MIN task, whose keys are the project's own names.
func annotationAmong(task map[string]json.RawMessage) (a studioAnnotation) {
	_ = json.Unmarshal(task["updated_at"], &a.Updated) // it may be absent
	for _, key := range slices.Sorted(maps.Keys(task)) {
		var values []json.RawMessage
		_ = json.Unmarshal(task[key], &values) // most keys hold no list
		for _, value := range values {
			a.Result = append(a.Result, struct{ Value json.RawMessage }{value})
		}
	}
	return a
}

// videoAmong goes by the value, since a project names its keys as it likes.
func videoAmong(data map[string]json.RawMessage) (path string) {
	for _, key := range slices.Sorted(maps.Keys(data)) {
		var text string
		if json.Unmarshal(data[key], &text) == nil && (key == "video" || (path == "" && isVideo(pathIn(text)))) {
			path = text
		}
	}
	return path
}

func (r *reader) versionOf(a studioAnnotation, data map[string]json.RawMessage) studioVersion {
	v := studioVersion{studioAnnotation: a}
	for _, key := range slices.Sorted(maps.Keys(data)) {
		if readHeading(key).role == rateRole {
			v.rate = number(strings.Trim(string(data[key]), `"`))
		}
	}
	for _, result := range a.Result {
		var region studioRegion
		if err := json.Unmarshal(result.Value, &region); region.Labels != nil {
			v.regions = append(v.regions, region) // with a malformed range left empty, to be refused
		} else if err == nil && region.FramesCount > 0 && region.Duration > 0 {
			v.rate = region.FramesCount / region.Duration
		}
	}
	if r.ForceFrameRate {
		v.rate = r.FrameRate
	} else if !(v.rate >= MinFrameRate && v.rate <= MaxFrameRate) {
		v.rate = 0
	}
	return v
}

func (v studioVersion) rows(path string) ([]row, error) {
	rows := []row{{Clip: video.Clip{Path: path}}}
	for _, region := range v.regions {
		if len(region.Ranges) == 0 || len(region.Labels) != 1 {
			return nil, fmt.Errorf("%.200s: a region needs one label and a range of frames, and one has the labels %.60q and %d ranges", path, region.Labels, len(region.Ranges))
		}
		for _, frames := range region.Ranges {
			start, end := number(string(frames.Start)), number(string(frames.End))
			if frames.Start == "" || start < 0 || end < max(start, 1) || end > longestRecording {
				return nil, fmt.Errorf("%.200s: %.60q goes from frame %.20q to frame %.20q, which is not a range of frames from 1", path, region.Labels[0], frames.Start, frames.End)
			}
			event, first, last := row{Clip: video.Clip{Path: path, Label: region.Labels[0]}}, max(start-1, 0), end
			if start == end { // one click
				last = first
			}
			if v.rate == 0 {
				event.stretch = stretch{start: cellTime{frames: first, kind: frameNumber}, end: cellTime{frames: last, kind: frameNumber}, mayBePoint: true}
			} else if event.Start, event.End = toMicrosecond(first/v.rate), toMicrosecond(last/v.rate); first == last {
				event.Start, event.End = aroundPoint(event.Start)
			}
			rows = append(rows, event)
		}
	}
	return rows, nil
}
