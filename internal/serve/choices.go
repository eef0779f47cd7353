package serve

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"sync"

	"actionrec/internal/dataset"
	"actionrec/internal/fingerprint"
	"actionrec/learn"
	"actionrec/models"

	lru "github.com/hashicorp/golang-lru/v2"

	"actionrec"
)

// A choice is a recognizer that a client typed, taught or sent. It shares the server's networks, so it needs no closing.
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

// Limits, far above what anyone types or trains.
const (
	maxTypedLabels = 1000
	maxLabelBytes  = 1 << 20
	maxModelBytes  = 256 << 20
	maxNetworks    = 24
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

// takeModel checks a model's file, and readies its networks.
func (s *Server) takeModel(w http.ResponseWriter, r *http.Request) error {
	return s.withVideo(r, func(file upload) error {
		refuse := func(cause error) error {
			return refusal{http.StatusUnprocessableEntity, fmt.Errorf("%s: %w", file.name, cause)}
		}
		model, err := learn.ReadModel(file.content())
		if err == nil {
			err = s.networks.admit(model.Recipe(), s.Labels.Store)
		}
		if err != nil {
			return refuse(err)
		}
		recognizer, err := actionrec.NewRecognizer(model, s.Labels.Options)
		if err != nil {
			return refuse(err)
		}
		if err := recognizer.Load(r.Context()); err != nil {
			return err
		}
		return reply(w, map[string]string{"id": s.shelve(choice{recognizer, model})})
	})
}

// A networkSet holds the networks that clients' models have asked for, since each stays loaded until the server ends.
type networkSet struct {
	mutex sync.Mutex
	known map[uint64]bool
}

// admit refuses a recipe that the server cannot run on a video.
func (n *networkSet) admit(r actionrec.Recipe, store models.Store) error {
	if r.ReadsBags() {
		return errors.New("the model reads .npy features, and not videos")
	}
	n.mutex.Lock()
	defer n.mutex.Unlock()
	known := map[uint64]bool{}
	maps.Copy(known, n.known)
	for _, s := range r.Streams {
		if s.Network.Imported && !store.Has(s.Network) {
			return fmt.Errorf("the model needs the network %s, which must first be added to the server with `actionrec models import`", s.Network.Name)
		}
		known[fingerprint.Of(fmt.Sprint(s.Network, s.Layer, s.Ranges))] = true
	}
	if len(known) > maxNetworks {
		return fmt.Errorf("the server has loaded as many networks as it takes, %d; restart it to use this model", maxNetworks)
	}
	n.known = known
	return nil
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
	_, _ = w.Write(file) // the client has left
	return nil
}
