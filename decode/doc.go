// Package decode turns a video file into upright, resized frames with timestamps,
// and chooses which of them to keep.
//
// OpenCV decodes and resizes. It cannot list a file's streams or read timestamps
// without decoding, so those come from libavformat, which OpenCV itself reads files with.
package decode

import "actionrec/video"

// The types that go in and come out.
type (
	Source  = video.Source
	Plan    = video.Plan
	Size    = video.Size
	Sample  = video.Sample
	Frame   = video.Frame
	RGB     = video.RGB
	Feed    = video.Feed
	Threads = video.Threads
)
