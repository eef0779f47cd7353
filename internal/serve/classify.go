package serve

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"actionrec"
	"actionrec/internal/answer"
)

// styleOf lets a query change the server's --top and --no-reject. It refuses any parameter but a route's own.
func (s *Server) styleOf(query url.Values, parameters ...string) (style answer.Style, err error) {
	style = s.Style
	for name := range query {
		if !slices.Contains(parameters, name) {
			return style, badRequest(fmt.Errorf("no parameter %q: there are %s", name, strings.Join(parameters, ", ")))
		}
		switch value := query.Get(name); name {
		case "top":
			if style.Top, err = strconv.Atoi(value); err != nil || style.Top < 1 {
				return style, badRequest(errors.New("top must be a number, at least 1"))
			}
		case "no_reject":
			if style.NoReject, err = strconv.ParseBool(cmp.Or(value, "true")); err != nil {
				return style, badRequest(errors.New("no_reject must be true or false"))
			}
		}
	}
	return style, nil
}

func (s *Server) classify(w http.ResponseWriter, r *http.Request) error {
	style, err := s.styleOf(r.URL.Query(), "top", "no_reject", "name")
	if err != nil {
		return err
	}
	return s.withVideo(r, func(video upload) error {
		result, err := style.Recognizer(s.usual).Classify(r.Context(), video.path())
		if err != nil {
			return err
		}
		return reply(w, style.Answer(actionrec.Clip{Path: video.name}, result))
	})
}
