// Package inflight lets a server wait for its calls to end before it frees what they use.
package inflight

import "sync"

// Calls counts those under way. Unlike a [sync.WaitGroup], it may be entered while it is waited for. The zero value is open.
type Calls struct {
	mutex   sync.Mutex
	closed  bool
	running sync.WaitGroup
}

// Enter reports whether a call may start. One that does must [Calls.Leave].
func (c *Calls) Enter() bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !c.closed {
		c.running.Add(1)
	}
	return !c.closed
}

// Leave ends a call.
func (c *Calls) Leave() { c.running.Done() }

// Close refuses new calls, and waits for the others to leave.
func (c *Calls) Close() {
	c.mutex.Lock()
	c.closed = true
	c.mutex.Unlock()
	c.running.Wait()
}
