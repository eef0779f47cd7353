package inflight

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestCloseWaitsForOldCallsAndRefusesNewOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var calls Calls
		var closed atomic.Bool
		if !calls.Enter() {
			t.Fatal("the first call is refused")
		}
		go func() {
			calls.Close()
			closed.Store(true)
		}()
		if synctest.Wait(); closed.Load() || calls.Enter() {
			t.Fatal("Close did not wait, or a call started while it did")
		}
		calls.Leave()
		if synctest.Wait(); !closed.Load() || calls.Enter() {
			t.Fatal("Close still waits, or a call started after it")
		}
	})
}
