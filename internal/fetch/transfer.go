package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// A transfer fills a partial file, with as many requests as that takes.
type transfer struct {
	Source
	file *partial

	answered  bool // the server has been reached
	resumed   bool // the file came in more than one piece
	restarted bool // it was whole once, and wrong

	meter io.WriteCloser
	shown int64
}

var (
	errStalled   = errors.New("the server stopped sending")
	errWrongPart = errors.New("the server sent the wrong part of the file")
)

// Go's own client would pass the token on to another port or a subdomain.
var client = &http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
	next.Header.Del("Authorization")
	if len(earlier) >= 10 {
		return backoff.Permanent(errors.New("too many redirects"))
	}
	return nil
}}

// maySendToken is false for an address with a password too, which takes the same header.
func maySendToken(address *url.URL) bool {
	host := address.Hostname()
	return address.User == nil && (address.Scheme == "https" || host == "localhost" || net.ParseIP(host).IsLoopback())
}

// try asks for the rest of the file. An error that another try cannot mend is permanent.
func (t *transfer) try(ctx context.Context) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(patience, func() { cancel(errStalled) })
	defer watchdog.Stop()
	request := func(use func(*http.Response) error) error {
		response, err := t.request(ctx)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		response.Body = io.NopCloser(io.TeeReader(response.Body, writerFunc(func(data []byte) (int, error) {
			watchdog.Reset(patience)
			return len(data), nil
		})))
		return use(response)
	}
	if t.Spans != nil {
		return t.trySpans(request)
	}
	return request(t.receive)
}

func (t *transfer) receive(response *http.Response) error {
	if response.StatusCode == http.StatusRequestedRangeNotSatisfiable && t.Digest != "" && t.file.size > 0 {
		t.resumed = true // an earlier run got every byte, if the digest agrees
		return nil
	}
	if err := t.accept(response); err != nil {
		return err
	}
	size := response.ContentLength
	if size >= 0 {
		size += t.file.size
	}
	err := t.keep(response.Body, size)
	if _, size := contentRange(response); err == nil && t.file.size < size {
		return io.ErrUnexpectedEOF // a server may send less than the range that was asked for
	}
	return err
}

// keep adds a body to the file, which will have the given size in the end.
func (t *transfer) keep(body io.Reader, size int64) error {
	if t.meter == nil && t.Meter != nil {
		t.meter = t.Meter(size)
	}
	_, err := io.Copy(writerFunc(func(data []byte) (int, error) {
		defer t.show()
		return t.file.Write(data)
	}), body)
	if _, ourDisk := errors.AsType[*fs.PathError](err); ourDisk {
		return backoff.Permanent(err)
	}
	return err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func (t *transfer) request(ctx context.Context) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, t.URL, nil)
	if err != nil {
		return nil, backoff.Permanent(err)
	}
	request.Header.Set("Accept-Encoding", "identity") // ranges count the bytes as they are sent
	if t.Token != "" {
		request.Header.Set("Authorization", "Bearer "+t.Token)
	}
	if left := t.Spans.after(t.file.size); left != nil {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-%d", left[0].Start, left[0].End-1))
	} else if tag := t.file.tag(); t.file.size > 0 && (t.Digest != "" || tag != "") {
		// Without a digest, only the server's tag can tell that the old bytes are of the same file.
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", t.file.size))
		if t.Digest == "" {
			request.Header.Set("If-Range", tag)
		}
	}
	response, err := client.Do(request)
	if err == nil {
		t.answered = true
		return response, nil
	}
	err = errors.Unwrap(err) // without the URL, which after a redirect may be signed
	if t.answered || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET) {
		return nil, err
	}
	// With no network, a wrong address or a bad certificate, waiting would only delay the news.
	return nil, backoff.Permanent(err)
}

// accept makes the file end where the response's body starts, or says why the body is of no use.
func (t *transfer) accept(response *http.Response) error {
	code := response.StatusCode
	switch first, _ := contentRange(response); {
	case code == http.StatusOK:
		err := t.file.empty()
		if tag := response.Header.Get("ETag"); err == nil && t.Digest == "" && strings.HasPrefix(tag, `"`) {
			err = t.file.setTag(tag)
		}
		return backoff.Permanent(err)
	case code == http.StatusPartialContent && first == t.file.size && t.sameTag(response):
		t.resumed = true
		return nil
	case code == http.StatusPartialContent, code == http.StatusRequestedRangeNotSatisfiable:
		return cmp.Or(backoff.Permanent(t.file.empty()), errWrongPart)
	}
	return t.refusal(response)
}

// refusal is the error of a response that holds none of the file.
func (t *transfer) refusal(response *http.Response) error {
	code := response.StatusCode
	// The server's own words are left out, since they might repeat the token.
	status := fmt.Errorf("%d %s", code, http.StatusText(code))
	switch {
	case code == http.StatusUnauthorized && t.Token != "":
		t.Token = "" // one that has expired must not cost the user a public file
		return status
	case code == http.StatusTooManyRequests, code == http.StatusRequestTimeout, code >= http.StatusInternalServerError:
		return withRetryAfter(status, response.Header.Get("Retry-After"))
	case code == http.StatusNotFound:
		status = ErrNotFound
	}
	return backoff.Permanent(status)
}

// sameTag guards against a server that ignores If-Range.
func (t *transfer) sameTag(response *http.Response) bool {
	return t.Digest != "" || response.Header.Get("ETag") == t.file.tag()
}

// contentRange returns where a part starts, and the whole file's size. Each is -1 if the response does not say.
func contentRange(response *http.Response) (first, size int64) {
	first, size = -1, -1
	_, _ = fmt.Sscanf(response.Header.Get("Content-Range"), "bytes %d-%d/%d", &first, new(int64), &size)
	return first, size
}

// withRetryAfter adds the wait that the header asks for, in seconds or as a date.
func withRetryAfter(status error, header string) error {
	var wait time.Duration
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		wait = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(header); err == nil {
		wait = time.Until(date)
	}
	if wait <= 0 {
		return status
	}
	err := fmt.Errorf("%w (%w)", status, &backoff.RetryAfterError{Duration: wait})
	if wait > patience {
		return backoff.Permanent(err)
	}
	return err
}

// show passes the meter the bytes that it has not seen.
func (t *transfer) show() {
	if t.meter != nil && t.file.size > t.shown {
		_, _ = io.Copy(t.meter, io.NewSectionReader(t.file.data, t.shown, t.file.size-t.shown)) // a meter that fails is no reason to stop
		t.shown = t.file.size
	}
}

func (t *transfer) closeMeter() {
	if t.meter != nil {
		t.meter.Close()
	}
}
