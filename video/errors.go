package video

import "errors"

// The causes that a [Decoder] wraps in its errors.
var (
	ErrEmpty       = errors.New("the file is empty")
	ErrNotVideo    = errors.New("not a video")
	ErrAudioOnly   = errors.New("audio only, with no video stream")
	ErrTruncated   = errors.New("truncated")
	ErrDamaged     = errors.New("damaged")
	ErrUnsupported = errors.New("unsupported")
	ErrTooLarge    = errors.New("too large")
)

// ErrNoDecoder is wrapped by a [Decoder] that could not start, which is the machine's fault and not the video's.
var ErrNoDecoder = errors.New("cannot start a decoder")
