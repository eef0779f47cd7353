package engine

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"runtime"
	"slices"
	"testing"
	"time"

	"actionrec/models"
	"actionrec/video"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestLastPartsRunInOrderAndStopAtAFailure(t *testing.T) {
	random, failure := rand.New(rand.NewPCG(1, 1)), errors.New("task 30")
	tasks := NewOrderedGroup(t.Context(), 5)
	var order []int
	for i := range 50 {
		pause := time.Duration(random.IntN(300)) * time.Microsecond
		_ = tasks.Add(func() Task {
			return func() (func() error, error) {
				if time.Sleep(pause); i == 30 {
					return nil, failure
				}
				return func() error { order = append(order, i); return nil }, nil
			}
		})
	}
	if err := tasks.Wait(); !errors.Is(err, failure) || len(order) != 30 || !slices.IsSorted(order) {
		t.Errorf("%v after %v", err, order)
	}
}

// mustBeFree fails where the engine's one thread is held.
func mustBeFree(t *testing.T, e *Engine) {
	if !e.Shared.free.TryAcquire(1) {
		t.Error("the thread is held by something that only waits")
		return
	}
	e.Shared.free.Release(1)
}

func TestNoThreadIsHeldWhileWeightsDownload(t *testing.T) {
	e, asked := must(New(Options{Threads: 1, Store: models.Store{Dir: t.TempDir(), Cache: t.TempDir()}})), false
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked = true
		mustBeFree(t, e)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Setenv("HF_ENDPOINT", hub.URL)
	t.Setenv("HF_HUB_OFFLINE", "")
	listed, _ := models.Listed("resnet18")
	err := e.Network(NetworkSpec{Network: listed.Network, Layers: []string{"pool5"}}).Load(t.Context())
	if hub.Close(); err == nil || !asked {
		t.Errorf("the hub was not asked: %v", err)
	}
}

func TestADecoderHoldsAThreadOnlyWhenItTakesOne(t *testing.T) {
	e := must(New(Options{Threads: 1}))
	e.Decoder = func(_ context.Context, _ video.Source, _ []video.Plan, threads video.Threads, _ func(video.Sample) error) error {
		mustBeFree(t, e)
		release := threads.Take()
		defer release()
		if e.Shared.free.TryAcquire(1) {
			t.Error("decoding is outside the budget")
		}
		return nil
	}
	must(0, e.FanOut(t.Context(), video.Clip{}, []video.Plan{{}}, 1, nil))
}

func TestLendingGivesOnlyTheFreeThreads(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(4))
	shared := NewShared(3)
	first, second := must(New(Options{Shared: shared})), must(New(Options{Shared: shared}))
	var lent []int
	note := func(threads int) error { lent = append(lent, threads); return t.Context().Err() }
	must(0, first.Compute(t.Context(), func(*Buffers) error { return second.Lend(t.Context(), note) }))
	if must(0, second.Lend(t.Context(), note)); !slices.Equal(lent, []int{2, 3}) {
		t.Errorf("lent %v", lent)
	}
}
