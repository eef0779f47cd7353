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
	command  *exec.Cmd
	pipe     *os.File
	requests *gob.Encoder
	replies  *gob.Decoder
}

func start() (*child, error) {
	pipe, childEnd, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childEnd.Close()
	command := &exec.Cmd{
		Path: "/proc/self/exe", Args: []string{childName}, ExtraFiles: []*os.File{childEnd},
		// Out of the terminal's process group, where Ctrl-C would look like a crash.
		SysProcAttr: &syscall.SysProcAttr{Setpgid: true},
	}
	var requests io.Writer
	if requests, err = command.StdinPipe(); err == nil {
		err = command.Start()
	}
	if err != nil {
		pipe.Close()
		return nil, err
	}
	return &child{command, pipe, gob.NewEncoder(requests), gob.NewDecoder(pipe)}, nil
}

func (c *child) stop() {
	_ = c.command.Process.Kill() // it may be dead already
	_ = c.command.Wait()
	c.pipe.Close()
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
	return p.run(ctx, request{Source: source, Plans: plans, Threads: threads.Most}, use)
}

func (p *Pool) run(ctx context.Context, r request, use func(video.Sample) error) error {
	c, err := p.send(r)
	if err != nil {
		return fmt.Errorf("%s: %w: %w", r.Source.Path, video.ErrNoDecoder, err)
	}
	untouched := context.AfterFunc(ctx, func() { _ = c.command.Process.Kill() })
	done, err := p.relay(c, r.Source.Path, use)
	if untouched() && done {
		p.lock.Lock()
		defer p.lock.Unlock()
		p.idle = append(p.idle, c)
		return err
	}
	c.stop()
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
				message.Sample.Stack = append(message.Sample.Stack, frames[frameName{message.Sample.Plan, time}])
			}
			if err := use(*message.Sample); err != nil {
				return false, err
			}
		}
	}
}
