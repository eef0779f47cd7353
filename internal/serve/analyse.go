package serve

import (
	"cmp"
	"net/http"

	"actionrec"
	"actionrec/internal/answer"
	"actionrec/internal/media"
	"actionrec/internal/stream"
	"actionrec/learn"
)

// A message is one line that the page is sent. Each kind sets its own few fields.
type message struct {
	Kind     string              `json:"kind"` // answer, evidence, moment, segments, picture, taken or error
	Time     float64             `json:"time"`
	End      float64             `json:"end,omitempty"`
	Score    float64             `json:"score"`
	Label    string              `json:"label,omitempty"`
	Doubt    learn.Doubt         `json:"doubt,omitempty"`
	By       string              `json:"by,omitempty"`
	Box      actionrec.Box       `json:"box,omitzero"`
	Picture  actionrec.Box       `json:"picture,omitzero"` // around the box, since browsers measure a frame in their own ways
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
	return message{Kind: kind, Label: r.Label, Doubt: r.Doubt, By: r.By, Box: r.Box, Top: r.Top}
}

func (s *Server) momentOf(u actionrec.Update) message {
	m := s.messageOf("moment", u.Result)
	m.Time, m.End, m.Picture = u.Time, u.End, u.Picture
	return m
}

func (m message) with(g stream.Preview) (_ message, err error) {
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

// analyse sends each moment as soon as it is known, and then the answer, its evidence and the segments, as lines.
func (s *Server) analyse(w http.ResponseWriter, r *http.Request) error {
	chosen, err := s.choose(r)
	if err != nil {
		return err
	}
	out := lineWriter{ResponseWriter: w}
	send := func(m message, g stream.Preview) error {
		m, err := m.with(g)
		if err != nil {
			return err
		}
		return out.send(m)
	}
	return s.finish(r, &out, s.withVideo(r, func(video upload) error {
		due := 0.0
		options := actionrec.SlideOptions{NoReject: s.NoReject, Pictures: true, Tell: func(u actionrec.Update) error {
			m := s.momentOf(u)
			if u.Time < due {
				return send(m, stream.Preview{})
			}
			due = u.Time + u.End/mostPictures
			return send(m, u.Preview)
		}}
		result, evidence, segments, err := chosen.Analyse(r.Context(), actionrec.Clip{Path: video.path()}, options)
		if err != nil {
			return err
		}
		err = send(s.messageOf("answer", result), stream.Preview{})
		for _, e := range evidence {
			if err == nil && e.Frame != nil {
				err = send(message{Kind: "evidence", Time: e.Time, Score: e.Score}, e.Preview)
			}
		}
		return cmp.Or(err, send(message{Kind: "segments", Segments: segments}, stream.Preview{}))
	}))
}

// answer gives the whole video's answer alone, which is much quicker than its timeline.
func (s *Server) answer(w http.ResponseWriter, r *http.Request) error {
	chosen, err := s.choose(r)
	if err != nil {
		return err
	}
	return s.withVideo(r, func(video upload) error {
		result, err := chosen.Classify(r.Context(), video.path())
		if err != nil {
			return err
		}
		return reply(w, s.messageOf("answer", result))
	})
}
