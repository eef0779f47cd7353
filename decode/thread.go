package decode

// A thread is one goroutine's claim on the caller's budget.
type thread struct {
	take     func() (release func())
	giveBack func()
}

// hold waits for a thread, unless one is held already.
func (t *thread) hold() {
	if t.take != nil && t.giveBack == nil {
		t.giveBack = t.take()
	}
}

func (t *thread) release() {
	if t.giveBack != nil {
		t.giveBack()
		t.giveBack = nil
	}
}
