package decode

import "time"

// A thread is one goroutine's claim on the caller's budget.
type thread struct {
	take     func() (release func())
	giveBack func()
	taken    time.Time
}

// hold waits for a thread, unless one is held already.
func (t *thread) hold() {
	if t.take != nil && t.giveBack == nil {
		t.giveBack, t.taken = t.take(), time.Now()
	}
}

func (t *thread) release() {
	if t.giveBack != nil {
		t.giveBack()
		t.giveBack = nil
	}
}

// An outbox keeps a few samples back, because passing them on means giving up the thread, and waiting for it again.
type outbox struct {
	thread
	use     func(Sample) error
	samples []Sample
	refusal error // of use, which is then not called again
}

func (o *outbox) add(s Sample) { o.samples = append(o.samples, s) }

func (o *outbox) sendIfDue() error {
	const longestTurn, mostSamples = 10 * time.Millisecond, 8
	if len(o.samples) == 0 || (len(o.samples) < mostSamples && time.Since(o.taken) < longestTurn) {
		return nil
	}
	return o.send()
}

func (o *outbox) send() error {
	o.release()
	for i := 0; i < len(o.samples) && o.refusal == nil; i++ {
		o.refusal = o.use(o.samples[i])
	}
	o.samples = nil
	return o.refusal
}
