package isolate

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"
)

// A child borrows threads from its parent's budget by signals of one byte. They have a
// pipe of their own, so that a thread comes back even while a sample waits to be read.
const (
	signalTake     = iota // the parent answers with a byte once it has the thread
	signalRelease         // one thread is given back
	signalProgress        // the threads that are out are being used
	signalDone            // with the request
)

// lease is how long a silent child keeps its threads.
const lease = 3 * heartbeat

// A borrower is the child's end.
type borrower struct {
	signals io.Writer
	grants  io.Reader
	active  atomic.Bool // the parent is listening
	waiting atomic.Int32
}

func (b *borrower) signal(signal byte) {
	if _, err := b.signals.Write([]byte{signal}); err != nil {
		os.Exit(1)
	}
}

func (b *borrower) take() (release func()) {
	b.waiting.Add(1)
	defer b.waiting.Add(-1)
	b.signal(signalTake)
	if _, err := b.grants.Read(make([]byte, 1)); err != nil {
		os.Exit(1)
	}
	return func() { b.signal(signalRelease) }
}

// loans are the threads that a child has for one request.
type loans struct {
	lock     sync.Mutex
	releases []func()
	ended    bool
}

// lend answers a child's signals until it is done or dead.
func lend(signals io.Reader, grants io.Writer, take func() (release func())) {
	var l loans
	expiry := time.AfterFunc(lease, func() { l.callIn(false) })
	defer expiry.Stop()
	defer l.callIn(true)
	for signal := make([]byte, 1); ; expiry.Reset(lease) {
		if _, err := signals.Read(signal); err != nil || signal[0] == signalDone {
			return
		}
		switch signal[0] {
		case signalTake:
			go func() {
				if l.add(take()) {
					expiry.Reset(lease)
					_, _ = grants.Write([]byte{0}) // a dead child shows when its signals end
				}
			}()
		case signalRelease:
			l.releaseOne()
		}
	}
}

// add reports whether the child may still have the thread.
func (l *loans) add(release func()) bool {
	l.lock.Lock()
	defer l.lock.Unlock()
	if l.ended {
		release()
		return false
	}
	l.releases = append(l.releases, release)
	return true
}

func (l *loans) releaseOne() {
	l.lock.Lock()
	defer l.lock.Unlock()
	if len(l.releases) > 0 {
		l.releases[0]()
		l.releases = l.releases[1:]
	}
}

func (l *loans) callIn(end bool) {
	l.lock.Lock()
	defer l.lock.Unlock()
	for _, release := range l.releases {
		release()
	}
	l.releases, l.ended = nil, l.ended || end
}
