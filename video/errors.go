package video

import (
	"errors"
	"fmt"
)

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

// An Error is the fault of one file, so other files may still work. Its text starts with the path.
type Error struct{ Err error }

func (e Error) Error() string { return e.Err.Error() }
func (e Error) Unwrap() error { return e.Err }

// Errorf returns an [Error] of the file at path.
func Errorf(path, format string, arguments ...any) error {
	return Error{fmt.Errorf("%s: %w", path, fmt.Errorf(format, arguments...))}
}

// IsError reports whether an error is an [Error].
func IsError(err error) bool {
	_, is := errors.AsType[Error](err)
	return is
}
