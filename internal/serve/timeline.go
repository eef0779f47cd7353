package serve

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"

	"actionrec"
	"actionrec/events"
	"actionrec/internal/answer"
	"actionrec/internal/timeline"
)

// timeline answers as `classify --timeline` does with --json or --csv.
func (s *Server) timeline(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	style, err := s.styleOf(query, "min_duration", "format", "no_reject", "name")
	if err != nil {
		return err
	}
	least, err := events.ParseSeconds(cmp.Or(query.Get("min_duration"), "0"))
	if err != nil {
		return badRequest(fmt.Errorf("min_duration: %w", err))
	}
	format := cmp.Or(query.Get("format"), "json")
	if format != "json" && format != "csv" {
		return badRequest(errors.New("format must be json or csv"))
	}
	return s.withVideo(r, func(video upload) error {
		segments, err := s.usual.Timeline(r.Context(), actionrec.Clip{Path: video.path()}, actionrec.SlideOptions{NoReject: style.NoReject})
		if err != nil {
			return err
		}
		if segments = timeline.WithoutBlips(segments, least); format == "json" {
			return reply(w, answer.TimelineOf(video.name, segments))
		}
		w.Header().Set("Content-Type", "text/csv; charset=utf-8")
		table, _ := answer.StartTimelineTable(w) // the client has left
		_ = table.Add(video.name, segments)
		return nil
	})
}
