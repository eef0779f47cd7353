// Package serve is the HTTP API and the page of `actionrec serve`.
package serve

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"actionrec"
	"actionrec/internal/answer"
	"actionrec/internal/inflight"
)

//go:embed page
var page embed.FS

// Settings govern a server.
type Settings struct {
	Access
	answer.Style
	// Labels are for those that a client types. Its Options, which must have Shared set, are for all the work.
	Labels    actionrec.LabelOptions
	MaxUpload int64 // bytes
	// Training is those options with a cache of features, so that each round reads only the videos that are new.
	Training actionrec.Options
	// Downloads are those of the networks, for the page to show.
	Downloads *Downloads
	// Complain is told of faults that are not a client's.
	Complain func(error)
}

// A Server answers with one recognizer, or with one that a client typed or taught.
type Server struct {
	Settings
	guard    guard
	usual    *actionrec.Recognizer
	others   *shelf
	networks networkSet
	// A request passes the lobby, is admitted to send the rest of its upload, and then waits its turn to work.
	lobby, admitted   *room
	working, watching *semaphore.Weighted
	handlers          inflight.Calls
}

// New returns a server that has not started.
func New(recognizer *actionrec.Recognizer, settings Settings) *Server {
	threads := settings.Labels.Shared.Threads()
	return &Server{
		Settings: settings, guard: newGuard(settings.Access), usual: recognizer, others: newShelf(),
		lobby: newRoom(lobbyPlaces, math.Inf(1)), admitted: newRoom(4*threads+4, safePace),
		working: semaphore.NewWeighted(int64(threads + 2)), watching: semaphore.NewWeighted(int64(threads + 1)),
	}
}

// Serve returns once ctx has ended, and all work has stopped.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	ctx, stop := context.WithCancel(ctx)
	server := &http.Server{
		Handler: s.routes(), ReadHeaderTimeout: patience, IdleTimeout: 2 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	ended := make(chan error, 1)
	go func() { ended <- server.Serve(listener) }()
	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
	}
	err = cmp.Or(err, server.Close())
	stop() // Close does not reach WebSockets
	s.handlers.Close()
	return err
}

type handler func(http.ResponseWriter, *http.Request) error

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	routes := map[string]handler{
		"GET /{$}":          s.index,
		"GET /page/{file}":  file,
		"GET /healthz":      func(w http.ResponseWriter, _ *http.Request) error { return reply(w, map[string]string{"status": "ok"}) },
		"POST /sign-in":     s.guard.signIn,
		"POST /v1/classify": s.private(s.admit(s.MaxUpload, s.classify)),
		"POST /v1/timeline": s.private(s.admit(s.MaxUpload, s.timeline)),
	}
	for pattern, handle := range s.pageRoutes() {
		routes[pattern] = s.private(handle)
	}
	for pattern, handle := range routes {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { s.fail(w, r, handle(w, r)) })
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.handlers.Enter() {
			panic(http.ErrAbortHandler) // the server has closed the connection
		}
		defer s.handlers.Leave()
		if r.ContentLength != 0 {
			// An upload renews it as it goes. Any other body gets this long.
			_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(patience))
		}
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data: blob:; media-src blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		if err := s.guard.checkSite(r); err != nil {
			s.fail(w, r, err)
		} else if !s.guard.share(w, r) {
			mux.ServeHTTP(w, r)
		}
	})
}

func (s *Server) private(next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if !s.guard.admits(r) {
			w.Header().Set("WWW-Authenticate", "Bearer")
			return refusal{http.StatusUnauthorized, errors.New("this server needs its token, as the header `Authorization: Bearer TOKEN`")}
		}
		return next(w, r)
	}
}

func (s *Server) index(w http.ResponseWriter, r *http.Request) error {
	name, status := "page/index.html", http.StatusOK
	if !s.guard.admits(r) {
		name, status = "page/sign-in.html", http.StatusUnauthorized
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	text, err := page.ReadFile(name)
	if err == nil {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		w.WriteHeader(status)
		_, _ = w.Write(text) // the client has left
	}
	return err
}

func file(w http.ResponseWriter, r *http.Request) error {
	http.ServeFileFS(w, r, page, r.URL.Path)
	return nil
}

func reply(w http.ResponseWriter, value any) error {
	w.Header().Set("Content-Type", "application/json")
	return answer.WriteLine(w, value)
}

// A refusal is a client's fault.
type refusal struct {
	status int
	error
}

func badRequest(err error) error { return refusal{http.StatusBadRequest, err} }

// explain returns what a client is told of an error. The server's own faults may name its files, so they stay in its log.
func (s *Server) explain(ctx context.Context, err error) refusal {
	if refused, is := errors.AsType[refusal](err); is {
		return refused
	}
	if ctx.Err() == nil {
		s.Complain(err)
	}
	return refusal{http.StatusInternalServerError, errors.New("the server failed; its terminal shows why")}
}

func (s *Server) fail(w http.ResponseWriter, r *http.Request, err error) {
	if err == nil {
		return
	}
	refused := s.explain(r.Context(), err)
	// A client that is still sending would see a reset in place of the answer.
	if r.Header.Get("Expect") == "" && r.ContentLength <= mostDrained {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(2 * time.Second))
		_, _ = io.CopyN(io.Discard, r.Body, mostDrained)
	}
	if refused.status == http.StatusTooManyRequests {
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(refused.status)
	_ = answer.WriteLine(w, map[string]string{"error": refused.Error()}) // the client has left
}

const mostDrained = 256 << 20
