// Package isolate decodes in long-lived child processes, so that a file
// which crashes or hangs the native decoder costs only that file.
package isolate

import (
	"bufio"
	"context"
	"encoding/gob"
	"os"
	"sync"
	"time"

	"actionrec/decode"
	"actionrec/video"
)

// childName is a child's argv[0].
const childName = "actionrec-decoder"

type request struct {
	Source  video.Source
	Plans   []video.Plan
	Threads int
	Borrows bool // each thread from the parent
	// TimesOnly asks for the time of every frame, in place of the plan.
	TimesOnly bool
}

// A reply with nothing set only shows that the decoder is still moving.
type reply struct {
	Sample *video.Sample // without its stack
	// Stack names the sample's frames by their times. Those that no earlier reply held are in Fresh.
	Stack []float64
	Fresh []*video.Frame
	Done  bool
	Error string
}

const heartbeat = 200 * time.Millisecond

// Serve returns at once, unless this process is a child of a [Pool]. Programs that use one call it first in main.
func Serve() {
	if os.Args[0] != childName {
		return
	}
	// The replies have a pipe of their own, where nothing that a library prints can reach.
	out := bufio.NewWriterSize(os.NewFile(3, "replies"), 1<<16)
	encoder := gob.NewEncoder(out)
	var sending sync.Mutex
	send := func(r reply) {
		sending.Lock()
		defer sending.Unlock()
		if encoder.Encode(r) != nil || out.Flush() != nil {
			os.Exit(1)
		}
	}
	threads := &borrower{signals: os.NewFile(4, "signals"), grants: os.NewFile(5, "grants")}
	go func() {
		seen := decode.Activity()
		for range time.Tick(heartbeat) {
			now := decode.Activity()
			if now != seen && threads.active.Load() {
				threads.signal(signalProgress)
			}
			// Waiting for a thread is no hang.
			if now != seen || threads.waiting.Load() > 0 {
				send(reply{})
			}
			seen = now
		}
	}()
	// This loop never decodes, so a hung child still ends with its parent.
	for requests := gob.NewDecoder(os.Stdin); ; {
		var r request
		if requests.Decode(&r) != nil {
			os.Exit(0)
		}
		go answer(r, threads, send)
	}
}

func answer(r request, borrowed *borrower, send func(reply)) {
	sent, threads := recentFrames{}, video.Threads{Most: r.Threads}
	if borrowed.active.Store(r.Borrows); r.Borrows {
		threads.Take = borrowed.take
	}
	pass := func(sample video.Sample) error {
		message := reply{Sample: &sample}
		for _, frame := range sample.Stack {
			if message.Stack = append(message.Stack, frame.Time); sent[frameName{sample.Plan, sample.Box, frame.Time}] == nil {
				message.Fresh = append(message.Fresh, frame)
			}
		}
		sent.update(message)
		sample.Stack = nil
		send(message)
		return nil
	}
	var err error
	if r.TimesOnly {
		err = decode.FrameTimes(context.Background(), r.Source, pass)
	} else {
		err = decode.InProcess(context.Background(), r.Source, r.Plans, threads, pass)
	}
	if borrowed.active.Swap(false) {
		borrowed.signal(signalDone)
	}
	if err != nil {
		send(reply{Done: true, Error: err.Error()})
	} else {
		send(reply{Done: true})
	}
}

// recentFrames is kept alike at both ends, so that samples still share their frames.
type recentFrames map[frameName]*video.Frame

type frameName struct {
	plan int
	box  video.Box
	time float64
}

func (r recentFrames) update(message reply) {
	for name := range r {
		if name.plan == message.Sample.Plan && (len(message.Stack) == 0 || name.time < message.Stack[0]) {
			delete(r, name)
		}
	}
	for _, frame := range message.Fresh {
		r[frameName{message.Sample.Plan, message.Sample.Box, frame.Time}] = frame
	}
}
