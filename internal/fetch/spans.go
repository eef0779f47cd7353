package fetch

import (
	"cmp"
	"errors"
	"io"
	"net/http"

	"github.com/cenkalti/backoff/v5"
)

// A Span is the bytes of a file from Start up to, and not including, End.
type Span struct{ Start, End int64 }

// Spans are in order, and do not overlap.
type Spans []Span

// Size adds up their lengths.
func (s Spans) Size() (size int64) {
	for _, span := range s {
		size += span.End - span.Start
	}
	return size
}

// after returns what is left of them once that many of their bytes have come.
func (s Spans) after(size int64) Spans {
	for i, span := range s {
		if span.Start += size; span.Start < span.End {
			return append(Spans{span}, s[i+1:]...)
		}
		size = span.Start - span.End
	}
	return nil
}

// trySpans makes a request for each span that the file still lacks.
func (t *transfer) trySpans(request func(use func(*http.Response) error) error) error {
	t.resumed = t.resumed || t.file.size > 0
	for t.file.size < t.Spans.Size() {
		if err := request(t.receiveSpans); err != nil {
			return err
		}
	}
	return nil
}

// receiveSpans takes the next span or, from a server that ignores ranges, all that are left.
func (t *transfer) receiveSpans(response *http.Response) error {
	left, position := t.Spans.after(t.file.size), int64(0)
	switch first, _ := contentRange(response); response.StatusCode {
	case http.StatusOK:
	case http.StatusPartialContent:
		if left, position = left[:1], first; first != left[0].Start {
			return errWrongPart
		}
	case http.StatusRequestedRangeNotSatisfiable:
		return backoff.Permanent(errShortFile)
	default:
		return t.refusal(response)
	}
	if size := response.ContentLength; response.StatusCode == http.StatusOK && size >= 0 && size < left[len(left)-1].End {
		return backoff.Permanent(errShortFile)
	}
	for _, span := range left {
		if _, err := io.CopyN(io.Discard, response.Body, span.Start-position); err != nil {
			return err
		}
		before := t.file.size
		if err := t.keep(io.LimitReader(response.Body, span.End-span.Start), t.Spans.Size()); err != nil || t.file.size-before < span.End-span.Start {
			return cmp.Or(err, io.ErrUnexpectedEOF)
		}
		position = span.End
	}
	return nil
}

var errShortFile = errors.New("the server's file is too short to be the right one")
