package serve

import (
	"cmp"
	"net/http"
	"time"

	"actionrec/internal/answer"
)

// pageRoutes are those that only the page uses.
func (s *Server) pageRoutes() map[string]handler {
	return map[string]handler{
		"GET /app/about":        s.about,
		"GET /app/downloads":    s.Downloads.list,
		"GET /app/live":         s.live,
		"GET /app/model":        s.download,
		"POST /app/model":       s.admit(min(s.MaxUpload, maxModelBytes), s.takeModel),
		"POST /app/labels":      s.admit(maxLabelBytes, s.typeLabels),
		"POST /app/analyse":     s.admit(s.MaxUpload, s.analyse),
		"POST /app/answer":      s.admit(s.MaxUpload, s.answer),
		"POST /app/picture":     s.admit(s.MaxUpload, s.picture),
		"POST /app/train":       s.admit(s.MaxUpload, s.train),
		"POST /app/events":      s.admit(maxTableBytes, s.readEvents),
		"POST /app/events.csv":  s.admit(maxTableBytes, writeEvents),
		"POST /app/answers.csv": s.admit(maxTableBytes, s.writeAnswers),
	}
}

// A lineWriter sends a long answer as it comes, a line of JSON at a time.
type lineWriter struct {
	http.ResponseWriter
	begun bool
}

func (l *lineWriter) send(value any) error {
	control := http.NewResponseController(l.ResponseWriter)
	l.Header().Set("Content-Type", "application/x-ndjson")
	l.begun = true
	return cmp.Or(control.SetWriteDeadline(time.Now().Add(patience)), answer.WriteLine(l, value), control.Flush(), control.SetWriteDeadline(time.Time{}))
}

// finish makes an error the last line, where it is too late for a status.
func (s *Server) finish(r *http.Request, out *lineWriter, err error) error {
	if err != nil && out.begun {
		_ = out.send(message{Kind: "error", Error: s.explain(r.Context(), err).Error()}) // the client has left
		return nil
	}
	return err
}
