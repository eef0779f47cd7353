package serve

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"

	"actionrec/events"
	"actionrec/internal/answer"
	"actionrec/internal/dataset"
	"actionrec/video"
)

// maxTableBytes holds several hundred thousand events.
const maxTableBytes = 32 << 20

// A pageRecording is a video's events as the page has them. JSON has no infinity, so an end of 0 is the video's end.
type pageRecording struct {
	Path   string         `json:"path"`
	Group  string         `json:"group,omitempty"`
	Events []events.Event `json:"events"`
}

func decodeRecordings(text io.Reader) (all []events.Recording, _ error) {
	var sent []pageRecording
	if err := json.NewDecoder(text).Decode(&sent); err != nil {
		return nil, err
	}
	for _, r := range sent {
		for i, e := range r.Events {
			if r.Events[i].End = cmp.Or(e.End, math.Inf(1)); e.Start < 0 || r.Events[i].End <= e.Start || e.Label == "" {
				return nil, fmt.Errorf("%s: an event needs a label, and an end after its start", r.Path)
			}
		}
		all = append(all, events.Recording{Clip: video.Clip{Path: r.Path, Group: r.Group}, Events: r.Events})
	}
	return all, nil
}

// readEvents takes whatever `train --recordings` does, and gives each moment one label as training would.
func (s *Server) readEvents(w http.ResponseWriter, r *http.Request) error {
	return s.withVideo(r, func(table upload) error {
		noVideo := func(video.Source) ([]float64, error) {
			return nil, errors.New("its times depend on the videos' frames or lengths, and the page takes only seconds; give it to `actionrec train --recordings`")
		}
		recordings, set, err := dataset.ParseRecordings(table.name, table.content(), dataset.Options{FrameTimes: noVideo})
		if err == nil && len(set.Unreadable) > 0 {
			err = fmt.Errorf("%s: %w", table.name, set.Unreadable[0])
		}
		if err != nil {
			return refusal{http.StatusUnprocessableEntity, err}
		}
		all := []pageRecording{}
		for _, recording := range recordings {
			flat := append([]events.Event{}, events.Flatten(recording.Events)...)
			if last := len(flat) - 1; last >= 0 && math.IsInf(flat[last].End, 1) {
				flat[last].End = 0
			}
			all = append(all, pageRecording{recording.Path, recording.Group, flat})
		}
		return reply(w, map[string]any{"recordings": all, "notes": set.Notes})
	})
}

func writeEvents(w http.ResponseWriter, r *http.Request) error {
	var recordings []events.Recording
	if err := read(r, func() (err error) { recordings, err = decodeRecordings(r.Body); return err }); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	_ = events.WriteTable(w, recordings) // the client has left
	return nil
}

// writeAnswers makes the table of `classify --csv` from the answers that the page was given.
func (s *Server) writeAnswers(w http.ResponseWriter, r *http.Request) error {
	var all []answer.Answer
	if err := read(r, func() error { return json.NewDecoder(r.Body).Decode(&all) }); err != nil {
		return err
	}
	if slices.ContainsFunc(all, func(a answer.Answer) bool { return len(a.Top) == 0 }) {
		return badRequest(errors.New("an answer has no classes"))
	}
	w.Header().Set("Content-Type", "text/csv; charset=utf-8")
	table, _ := answer.StartTable(w, s.Top) // the client has left
	for _, a := range all {
		a.Score, a.Top = a.Top[0].Score, a.Top[:min(len(a.Top), s.Top)]
		_ = table.Add(a)
	}
	return nil
}
