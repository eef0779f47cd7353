// Package webhook posts JSON to a receiver, in order, without ever making its caller wait.
package webhook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	mostWaiting = 1000
	// patience is for one try. A message is tried until it is too old.
	patience, tooOld = 10 * time.Second, 10 * time.Minute
)

// A Hook is the queue of messages for one receiver.
type Hook struct {
	address  string
	name     string // without the password, path and query, any of which may be a secret
	complain func(error)
	waiting  chan message
	stop     context.CancelFunc
	done     chan struct{}
}

type message struct {
	body []byte
	made time.Time
}

// Start returns a hook, which must be closed. It tells complain, from any goroutine, of each message that fails or is lost.
func Start(address string, complain func(error)) (*Hook, error) {
	parsed, err := url.Parse(address)
	if err != nil || (parsed.Scheme != "http" && parsed.Scheme != "https") || parsed.Hostname() == "" {
		return nil, errors.New("a webhook must be a URL that starts with http:// or https://")
	}
	ctx, stop := context.WithCancel(context.Background())
	h := &Hook{address, "webhook " + parsed.Host, complain, make(chan message, mostWaiting), stop, make(chan struct{})}
	go h.deliverAll(ctx)
	return h, nil
}

// Post returns at once. When too many messages wait, the oldest is lost. Calls must not overlap.
func (h *Hook) Post(body []byte) {
	for {
		select {
		case h.waiting <- message{body, time.Now()}:
			return
		default:
		}
		select {
		case <-h.waiting:
			h.complain(fmt.Errorf("%s: %d messages are waiting, so the oldest is dropped", h.name, mostWaiting))
		default:
		}
	}
}

// Close gives the messages that wait some time to arrive.
func (h *Hook) Close(grace time.Duration) {
	close(h.waiting)
	defer time.AfterFunc(grace, h.stop).Stop()
	<-h.done
	h.stop()
}

func (h *Hook) deliverAll(ctx context.Context) {
	defer close(h.done)
	abandoned := 0
	for m := range h.waiting {
		if err := h.deliver(ctx, m); err != nil && ctx.Err() != nil {
			abandoned++
		} else if err != nil {
			h.complain(fmt.Errorf("%s: %w; the message is dropped", h.name, err))
		}
	}
	if abandoned > 0 {
		h.complain(fmt.Errorf("%s: %d messages were not delivered before the end", h.name, abandoned))
	}
}

func (h *Hook) deliver(ctx context.Context, m message) error {
	waits, told := backoff.NewExponentialBackOff(), false
	waits.InitialInterval, waits.MaxInterval = 250*time.Millisecond, 15*time.Second
	_, err := backoff.Retry(ctx, func() (any, error) { return nil, h.try(ctx, m.body) },
		backoff.WithBackOff(waits), backoff.WithMaxElapsedTime(max(tooOld-time.Since(m.made), 1)),
		backoff.WithNotify(func(err error, _ time.Duration) {
			if !told {
				h.complain(fmt.Errorf("%s: %w; trying again", h.name, err))
			}
			told = true
		}))
	return err
}

// client follows no redirect, which would turn the POST into a GET, or send it to a host that the user did not name.
var client = http.Client{Timeout: patience, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (h *Hook) try(ctx context.Context, body []byte) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, h.address, bytes.NewReader(body))
	if err != nil {
		return errors.Unwrap(err)
	}
	request.Header.Set("Content-Type", "application/json")
	response, err := client.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the URL
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, 1<<16) // so that the connection serves again
	status := response.StatusCode
	switch err := fmt.Errorf("it answers %d %s", status, http.StatusText(status)); {
	case status < http.StatusMultipleChoices:
		return nil
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests:
		return err
	default:
		return backoff.Permanent(err)
	}
}
