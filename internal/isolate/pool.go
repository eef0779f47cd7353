package isolate

import (
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
	"time"

	"actionrec/video"
)

// A Pool starts children as they are needed, and keeps them for the next video.
type Pool struct {
	// Patience is how long a decoder may go without reading a packet or a frame.
	Patience time.Duration

	lock sync.Mutex
	idle []*child
}

type child struct {
	command               *exec.Cmd
	pipe, signals, grants *os.File
	requests              *gob.Encoder
	replies               *gob.Decoder
}

func start() (*child, error) {
	pipe, childPipe, pipeErr := os.Pipe()
	signals, childSignals, signalsErr := os.Pipe()
	childGrants, grants, grantsErr := os.Pipe()
	c := &child{pipe: pipe, signals: signals, grants: grants, replies: gob.NewDecoder(pipe), command: &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{childName}, ExtraFiles: []*os.File{childPipe, childSignals, childGrants},
		// Out of the terminal's process group, where Ctrl-C would look like a crash.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}}
	defer closeAll(c.command.ExtraFiles...)
	var requests io.Writer
	err := cmp.Or(pipeErr, signalsErr, grantsErr)
	if err == nil {
		requests, err = c.command.StdinPipe()
	}
	if err == nil {
		err = c.command.Start()
	}
	if err != nil {
		closeAll(pipe, signals, grants)
		return nil, err
	}
	c.requests = gob.NewEncoder(requests)
	return c, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		file.Close()
	}
}

func (c *child) stop() {
	_ = c.command.Process.Kill() // it may be dead already
	_ = c.command.Wait()
	closeAll(c.pipe, c.signals, c.grants)
}

// Close ends the children. No decoding may be under way.
func (p *Pool) Close() {
	for _, c := range p.idle {
		c.stop()
	}
	p.idle = nil
}

// send gives the request to an idle child that is still alive, or else to a new one.
func (p *Pool) send(r request) (*child, error) {
	p.lock.Lock()
	defer p.lock.Unlock()
	for len(p.idle) > 0 {
		c := p.idle[len(p.idle)-1]
		if p.idle = p.idle[:len(p.idle)-1]; c.requests.Encode(r) == nil {
			return c, nil
		}
		c.stop()
	}
	c, err := start()
	if err == nil {
		_ = c.requests.Encode(r) // a child that is already dead shows when its replies are read
	}
	return c, err
}

// Decode is a [video.Decoder].
func (p *Pool) Decode(ctx context.Context, source video.Source, plans []video.Plan, threads video.Threads, use func(video.Sample) error) error {
	return p.run(ctx, request{Source: source, Plans: plans, Threads: threads.Most, Borrows: threads.Take != nil}, threads, use)
}

func (p *Pool) run(ctx context.Context, r request, threads video.Threads, use func(video.Sample) error) error {
	c, err := p.send(r)
	if err != nil {
		return fmt.Errorf("%s: %w: %w", r.Source.Path, video.ErrNoDecoder, err)
	}
	var lending sync.WaitGroup
	if threads.Take != nil {
		lending.Go(func() { lend(c.signals, c.grants, threads.Take) })
	}
	untouched := context.AfterFunc(ctx, func() { _ = c.command.Process.Kill() })
	done, err := p.relay(c, r.Source.Path, use)
	if untouched() && done {
		lending.Wait()
		p.lock.Lock()
		defer p.lock.Unlock()
		p.idle = append(p.idle, c)
		return err
	}
	c.stop()
	lending.Wait()
	return cmp.Or(ctx.Err(), err)
}

// relay reports whether the child finished the request, and so can take another.
func (p *Pool) relay(c *child, path string, use func(video.Sample) error) (done bool, err error) {
	frames := recentFrames{}
	for {
		var message reply
		err := cmp.Or(c.pipe.SetReadDeadline(time.Now().Add(p.Patience+heartbeat)), c.replies.Decode(&message))
		switch {
		case errors.Is(err, os.ErrDeadlineExceeded):
			return false, fmt.Errorf("%s: the decoder hung on it for %v", path, p.Patience)
		case err != nil:
			return false, fmt.Errorf("%s: the decoder crashed on it", path)
		case message.Error != "":
			return true, errors.New(message.Error)
		case message.Done:
			return true, nil
		case message.Sample != nil:
			frames.update(message)
			for _, time := range message.Stack {
				message.Sample.Stack = append(message.Sample.Stack, frames[frameName{message.Sample.Plan, message.Sample.Box, time}])
			}
			if err := use(*message.Sample); err != nil {
				return false, err
			}
		}
	}
}
