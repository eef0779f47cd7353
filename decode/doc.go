// Package decode turns a video file into upright, resized frames with timestamps,
// and chooses which of them to keep.
//
// libavformat reads the file, and OpenCV decodes and resizes what it is handed:
//
//	scan     reads the timestamps once, and makes a timeline of them
//	schedule places a plan's samples on it, and says which frames each wants
//	chooser  picks the packets that those frames need, from a reader
//	decoder  wraps them in a carrier for OpenCV, and tells which packet each frame came from
//	cursor   gives the frames in order, and has more chosen if one that is needed was left out
//	sampler  collects them into samples, in the sizes that a converter makes
//	follower cuts the action out of them, for a plan that asks
//
// A live stream has a connection in place of the first three, and a watcher in place of the next two.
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
