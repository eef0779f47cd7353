package serve

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
)

var errBusy = refusal{http.StatusTooManyRequests, errors.New("the server is busy; try again in a moment")}

// inTurn runs work once few enough others are working.
func (s *Server) inTurn(ctx context.Context, work func() error) error {
	if err := s.working.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.working.Release(1)
	return work()
}

// A room bounds how many requests are at one stage. When it is full, a newcomer
// takes the place of the slowest upload, so that holding a place costs bandwidth.
type room struct {
	places *semaphore.Weighted
	// safePace, in bytes a second, is enough to keep a place.
	safePace float64

	mutex  sync.Mutex
	inside map[*body]bool
}

func newRoom(places int, safePace float64) *room {
	return &room{places: semaphore.NewWeighted(int64(places)), safePace: safePace, inside: map[*body]bool{}}
}

// hold runs use in a place, or refuses where none can be had.
func (r *room) hold(ctx context.Context, b *body, use func() error) error {
	if !r.places.TryAcquire(1) {
		// The place is free once its upload's files are, unless another newcomer slips into it.
		ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
		defer cancel()
		if !r.dropSlowest() || r.places.Acquire(ctx, 1) != nil {
			return errBusy
		}
	}
	defer r.places.Release(1)
	r.mutex.Lock()
	r.inside[b] = true
	r.mutex.Unlock()
	defer func() {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		delete(r.inside, b)
	}()
	return use()
}

func (r *room) dropSlowest() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	var slowest *body
	least, now := r.safePace, time.Now()
	for b := range r.inside {
		if pace, arriving := b.paceAt(now); arriving && pace < least {
			slowest, least = b, pace
		}
	}
	return slowest != nil && slowest.drop()
}
