package isolate

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"actionrec/decode"
	"actionrec/internal/testclip"
	"actionrec/video"
)

func TestMain(m *testing.M) {
	Serve()
	os.Exit(m.Run())
}

func TestAChildGivesWhatItsParentWouldOnABorrowedThread(t *testing.T) {
	source := video.Source{Path: testclip.FFmpeg(t, filepath.Join(t.TempDir(), "a.mp4"), "-f", "lavfi", "-i", "testsrc2=s=160x120:d=4")}
	plans := []video.Plan{
		{Samples: 25, Colour: []video.Size{{}}, Pairs: 5, Interval: 0.04},
		{EveryFrame: true, Pairs: 1, Interval: 0.04, Grey: video.Size{ShortSide: 32}},
	}
	free, turns := make(chan struct{}, 1), 0
	pool := Pool{Patience: time.Second}
	defer pool.Close()
	collect := func(decoder video.Decoder, take func() func()) (samples []video.Sample) {
		err := decoder(context.Background(), source, plans, video.Threads{Take: take}, func(s video.Sample) error {
			free <- <-free // which never ends if the child keeps the thread while its samples wait
			samples = append(samples, s)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return samples
	}
	// The thread is busy for longer than a decoder may hang.
	time.AfterFunc(2*pool.Patience, func() { free <- struct{}{} })
	borrowed := collect(pool.Decode, func() func() { <-free; turns++; return func() { free <- struct{}{} } })
	if want := collect(decode.InProcess, nil); len(want) != 125 || !reflect.DeepEqual(borrowed, want) || !reflect.DeepEqual(collect(pool.Decode, nil), want) {
		t.Errorf("%d samples and %d, or they differ", len(borrowed), len(want))
	}
	if turns < 2 || len(free) != 1 {
		t.Errorf("%d turns, and %d threads are free", turns, len(free))
	}
}

func TestASilentChildLosesItsThread(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		signals, childSignals := io.Pipe()
		childGrants, grants := io.Pipe()
		busy := make(chan struct{}, 1)
		go lend(signals, grants, func() func() { busy <- struct{}{}; return func() { <-busy } })
		child := borrower{signals: childSignals, grants: childGrants}
		release := child.take()
		for range 10 {
			time.Sleep(heartbeat)
			child.signal(signalProgress)
		}
		if len(busy) != 1 {
			t.Error("a child that makes progress lost its thread")
		}
		if time.Sleep(2 * lease); len(busy) != 0 {
			t.Error("a silent child kept its thread")
		}
		release()
		child.take()
		_ = childSignals.Close()
		if synctest.Wait(); len(busy) != 0 {
			t.Error("a dead child kept its thread")
		}
	})
}
