package serve

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"net/http"
	"sync"
	"time"
)

const (
	// patience is how long a client may send, or read, nothing.
	patience = 30 * time.Second
	// A request waits in the lobby, with no file and no place at work, until it has sent lobbyBytes or all that it has.
	lobbyBytes  = 64 << 10
	lobbyPlaces = 512
	// safePace, in bytes a second, keeps an admitted upload its place however busy the server is.
	safePace = 8 << 10
)

var errTooSlow = refusal{http.StatusTooManyRequests, errors.New("the server is busy, and this upload was its slowest; try again in a moment")}

// A body is a request's, with a measure of how fast it arrives. It gives up on a client that stalls.
type body struct {
	source  io.Reader
	control *http.ResponseController

	mutex    sync.Mutex
	pace     float64 // bytes a second: each byte counts for 1 at first, and e times less with each second
	measured time.Time
	ended    error // io.EOF, errTooSlow or the connection's
}

func newBody(source io.Reader, control *http.ResponseController) *body {
	const benefitOfTheDoubt = 1 << 10
	return &body{source: source, control: control, pace: benefitOfTheDoubt, measured: time.Now()}
}

func (b *body) Read(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.ended != nil {
		return 0, b.ended
	}
	_ = b.control.SetReadDeadline(time.Now().Add(patience)) // a connection that cannot take one fails the read
	b.mutex.Unlock()
	n, err := b.source.Read(data)
	b.mutex.Lock()
	if b.ended != nil {
		return 0, b.ended
	}
	// The ceiling keeps a fast start from paying for a long stall.
	now := time.Now()
	b.pace, b.measured, b.ended = min(b.faded(now)+float64(n), lobbyBytes), now, err
	if errors.Is(err, io.EOF) {
		// From here on, the request's context ends only if the client leaves.
		_ = b.control.SetReadDeadline(time.Time{})
	}
	return n, err
}

func (b *body) faded(now time.Time) float64 { return b.pace * math.Exp(-now.Sub(b.measured).Seconds()) }

func (b *body) paceAt(now time.Time) (pace float64, arriving bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.faded(now), b.ended == nil
}

// drop makes the reading fail at once, unless it has ended.
func (b *body) drop() bool {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.ended != nil {
		return false
	}
	b.ended = errTooSlow
	_ = b.control.SetReadDeadline(time.Unix(1, 0)) // failing that, its next byte ends it
	return true
}

// admit takes a request with a body of at most limit bytes through the lobby, and runs next in one of the admitted places.
func (s *Server) admit(limit int64, next handler) handler {
	return func(w http.ResponseWriter, r *http.Request) error {
		if r.ContentLength > limit {
			return tooLarge(limit)
		}
		b := newBody(http.MaxBytesReader(w, r.Body, limit), http.NewResponseController(w))
		var start bytes.Buffer
		err := s.lobby.hold(r.Context(), b, func() error {
			r.Header.Del("Expect") // reading tells the client to send, which fail needs to know
			_, err := start.ReadFrom(io.LimitReader(b, lobbyBytes))
			return readFault(err)
		})
		if err != nil {
			return err
		}
		admitted := r.WithContext(r.Context())
		admitted.Body = io.NopCloser(io.MultiReader(&start, b))
		return s.admitted.hold(r.Context(), b, func() error { return next(w, admitted) })
	}
}

func tooLarge(limit int64) error {
	return refusal{http.StatusRequestEntityTooLarge, fmt.Errorf("the upload is larger than the limit of %d MB", limit>>20)}
}

// readFault says whose fault it is that a body could not be read and kept.
func readFault(err error) error {
	if over, is := errors.AsType[*http.MaxBytesError](err); is {
		return tooLarge(over.Limit)
	}
	_, refused := errors.AsType[refusal](err)
	_, ourDisk := errors.AsType[*fs.PathError](err)
	if err == nil || refused || (ourDisk && !errors.Is(err, io.ErrUnexpectedEOF)) {
		return err
	}
	return badRequest(fmt.Errorf("the upload cannot be read: %w", err))
}
