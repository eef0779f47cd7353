package serve

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"

	"actionrec/internal/dataset"
	"actionrec/learn"

	lru "github.com/hashicorp/golang-lru/v2"

	"actionrec"
)

// A choice is a recognizer that a client typed or taught. It shares the server's networks, so it needs no closing.
type choice struct {
	*actionrec.Recognizer
	model *actionrec.Model // nil for labels
}

// A shelf holds the latest choices in memory, each under a name that only its maker is told.
type shelf = lru.Cache[string, choice]

func newShelf() *shelf {
	s, _ := lru.New[string, choice](16) // it fails only for a size of zero
	return s
}

var errForgotten = refusal{http.StatusGone, errors.New("the server no longer holds that model or those labels")}

func (s *Server) choose(r *http.Request) (choice, error) {
	id := r.URL.Query().Get("use")
	if id == "" {
		return choice{Recognizer: s.usual}, nil
	}
	if chosen, held := s.others.Get(id); held {
		return chosen, nil
	}
	return choice{}, errForgotten
}

func (s *Server) about(w http.ResponseWriter, r *http.Request) error {
	chosen, err := s.choose(r)
	if err != nil {
		return err
	}
	return reply(w, map[string]any{"classes": chosen.Classes(), "maxUpload": s.MaxUpload})
}

func (s *Server) shelve(c choice) string {
	id := rand.Text()
	s.others.Add(id, c)
	return id
}

// Limits, far above what anyone types or records.
const (
	maxTypedLabels = 1000
	maxLabelBytes  = 1 << 20
	maxRecordings  = 300
)

// typeLabels takes text, as --labels does.
func (s *Server) typeLabels(w http.ResponseWriter, r *http.Request) error {
	var text []byte
	if err := read(r, func() (err error) { text, err = io.ReadAll(r.Body); return err }); err != nil {
		return err
	}
	labels, err := dataset.SplitLabels(string(text))
	if err != nil {
		return badRequest(err)
	}
	if len(labels) > maxTypedLabels {
		return badRequest(fmt.Errorf("there are %d labels, and the page takes %d", len(labels), maxTypedLabels))
	}
	return s.inTurn(r.Context(), func() error {
		options := s.Labels
		options.NoCache = true
		recognizer, err := actionrec.NewLabelRecognizer(r.Context(), labels, options)
		if err == nil {
			err = recognizer.Load(r.Context())
		}
		if learn.IsLabelError(err) {
			return badRequest(err)
		} else if err != nil {
			return err
		}
		return reply(w, map[string]string{"id": s.shelve(choice{Recognizer: recognizer})})
	})
}

// recordingSamples are those of the page's three-second recordings, at the rate of live video.
const recordingSamples = 15

// train takes a form whose fields are the labels, percent-encoded, of its videos.
func (s *Server) train(w http.ResponseWriter, r *http.Request) error {
	recordings, err := receiveParts(r, maxRecordings, func(string) bool { return true })
	defer recordings.close()
	if err != nil {
		return err
	}
	var clips []actionrec.Clip
	for _, recording := range recordings {
		label, err := url.PathUnescape(recording.field)
		if label = strings.TrimSpace(label); err != nil || label == "" {
			return badRequest(fmt.Errorf("%s: its action has no name", recording.name))
		}
		clips = append(clips, actionrec.Clip{Path: recording.path(), Label: label})
	}
	return s.inTurn(r.Context(), func() error {
		recipe := actionrec.DefaultRecipe()
		recipe.Samples = recordingSamples
		model, report, err := actionrec.Train(r.Context(), recipe, clips, actionrec.TrainOptions{Options: s.Labels.Options})
		if learn.IsLabelError(err) {
			return badRequest(err)
		} else if err != nil {
			return recordings.blame(err)
		}
		recognizer, err := actionrec.NewRecognizer(model, s.Labels.Options)
		if err != nil {
			return err
		}
		tested := report.Validation.Predictions
		return reply(w, map[string]any{"id": s.shelve(choice{recognizer, model}), "right": tested.Within(1), "tested": len(tested)})
	})
}

func (s *Server) download(w http.ResponseWriter, r *http.Request) error {
	chosen, err := s.choose(r)
	if err != nil || chosen.model == nil {
		return errForgotten
	}
	file, err := chosen.model.Bytes()
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	w.Header().Set("Content-Disposition", `attachment; filename="taught.model"`)
	_, _ = w.Write(file) // the client has left
	return nil
}
