package dataset

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"actionrec/video"
)

// jsonRows reads Label Studio's list of tasks, or ActivityNet's videos by their ids.
func (r *reader) jsonRows(text []byte) ([]row, error) {
	var fields map[string]json.RawMessage
	err := json.Unmarshal(text, &fields)
	if syntax, is := errors.AsType[*json.SyntaxError](err); is {
		return nil, lineError{1 + bytes.Count(text[:min(int(syntax.Offset), len(text))], []byte("\n")), "it is not valid JSON: " + err.Error()}
	}
	switch {
	case text[0] == '[':
		return r.labelStudioRows(text)
	case fields["data"] != nil && fields["annotations"] != nil: // one task alone
		return r.labelStudioRows(slices.Concat([]byte("["), text, []byte("]")))
	case fields["database"] != nil:
		return activityNetRows(fields["database"])
	}
	return activityNetRows(text)
}

// misfit words the error of JSON that is valid, and of another shape.
func misfit(format string, err error) error {
	if wrong, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return fmt.Errorf("it is not %s: it has a JSON %s in place of %s", format, wrong.Value, cmp.Or(wrong.Field, "a video's annotations"))
	}
	return fmt.Errorf("it is not %s: %w", format, err)
}

func activityNetRows(text []byte) (rows []row, err error) {
	var videos map[string]struct {
		Subset      string
		Annotations *[]struct {
			Segment []json.Number
			Label   string
		}
	}
	if err := json.Unmarshal(text, &videos); err != nil {
		return nil, misfit("ActivityNet's JSON", err)
	}
	for _, id := range slices.Sorted(maps.Keys(videos)) {
		v := videos[id]
		whole := row{Clip: video.Clip{Path: id}, part: partWithin(v.Subset)}
		// The test part's annotations are withheld.
		if v.Annotations == nil || (len(*v.Annotations) == 0 && whole.part == testPart) {
			continue
		}
		rows = append(rows, whole)
		for _, a := range *v.Annotations {
			event := whole
			if event.Label = a.Label; len(a.Segment) == 2 {
				event.Start, event.End = max(number(string(a.Segment[0])), 0), number(string(a.Segment[1]))
			}
			if tidy(a.Label) == "" || len(a.Segment) != 2 || event.End < event.Start || event.End > longestRecording {
				return nil, fmt.Errorf("%.200s: an annotation needs a label, and a segment of a start and a later end in seconds; one has %.60q and %.60v", id, a.Label, a.Segment)
			} else if event.End == event.Start {
				event.Start, event.End = aroundPoint(event.Start)
			}
			rows = append(rows, event)
		}
	}
	return rows, nil
}

// longestRecording is in seconds or frames, and keeps times finite.
const longestRecording = 1e12
