package serve

import (
	"cmp"
	"net/http"
	"time"

	"actionrec"
	"actionrec/internal/answer"
	"actionrec/internal/media"
)

// A message is one line that the page is sent. Each kind sets its own few fields.
type message struct {
	Kind     string              `json:"kind"` // answer, evidence, moment, segments, taken or error
	Time     float64             `json:"time"`
	End      float64             `json:"end,omitempty"`
	Score    float64             `json:"score"`
	Label    string              `json:"label,omitempty"`
	Doubt    actionrec.Doubt     `json:"doubt,omitempty"`
	Top      []actionrec.Guess   `json:"top,omitempty"`
	Frame    []byte              `json:"frame,omitempty"` // a JPEG
	Flow     []byte              `json:"flow,omitempty"`
	Segments []actionrec.Segment `json:"segments,omitempty"`
	Error    string              `json:"error,omitempty"`
}

// pageClasses is how many the page ranks, unless --top asks for more.
const pageClasses = 5

func (s *Server) messageOf(kind string, r actionrec.Result) message {
	r = answer.Style{Top: max(s.Top, pageClasses), NoReject: s.NoReject}.Apply(r)
	return message{Kind: kind, Label: r.Label, Doubt: r.Doubt, Top: r.Top}
}

func (m message) with(g actionrec.Glimpse) (_ message, err error) {
	if g.Frame != nil {
		m.Frame, err = media.JPEG(g.Frame)
	}
	if g.Flow != nil && err == nil {
		m.Flow, err = media.JPEG(g.Flow)
	}
	return m, err
}

// mostPictures bounds what the page holds of a long video.
const mostPictures = 1500

// analyse sends the answer, its evidence, each moment and the segments, as lines, each as soon as it is known.
func (s *Server) analyse(w http.ResponseWriter, r *http.Request) error {
	chosen, err := s.choose(r)
	if err != nil {
		return err
	}
	control, begun := http.NewResponseController(w), false
	send := func(m message, g actionrec.Glimpse) error {
		m, err := m.with(g)
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/x-ndjson")
		begun = true
		return cmp.Or(control.SetWriteDeadline(time.Now().Add(patience)), answer.WriteLine(w, m), control.Flush(), control.SetWriteDeadline(time.Time{}))
	}
	err = s.withVideo(r, func(video upload) error {
		clip := actionrec.Clip{Path: video.path()}
		result, evidence, err := chosen.Explain(r.Context(), clip)
		if err != nil {
			return err
		}
		err = send(s.messageOf("answer", result), actionrec.Glimpse{})
		for _, e := range evidence {
			if err == nil && e.Frame != nil {
				err = send(message{Kind: "evidence", Time: e.Time, Score: e.Score}, e.Glimpse)
			}
		}
		if err != nil {
			return err
		}
		due := 0.0
		segments, err := chosen.Timeline(r.Context(), clip, actionrec.SlideOptions{NoReject: s.NoReject, Pictures: true, Tell: func(u actionrec.Update) error {
			m := s.messageOf("moment", u.Result)
			if m.Time, m.End = u.Time, u.End; u.Time < due {
				return send(m, actionrec.Glimpse{})
			}
			due = u.Time + u.End/mostPictures
			return send(m, u.Glimpse)
		}})
		if err != nil {
			return err
		}
		return send(message{Kind: "segments", Segments: segments}, actionrec.Glimpse{})
	})
	if err != nil && begun {
		_ = send(message{Kind: "error", Error: s.explain(r.Context(), err).Error()}, actionrec.Glimpse{}) // the client has left
		return nil
	}
	return err
}
