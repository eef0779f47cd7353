package video

import "image"

// A Plan says which frames to keep.
type Plan struct {
	// Exactly one of these three is set. Samples are spread evenly, each in the middle of its share of the video.
	Samples    int
	Rate       float64 // samples a second
	EveryFrame bool
	// Multiple, with a Rate, rounds the number of samples to a multiple of itself, and spreads them evenly.
	Multiple int
	// NearKeyFrames, with Samples or Multiple, moves each sample to the nearest key frame, where it is quick to decode.
	// It changes nothing where samples are closer together than key frames.
	NearKeyFrames bool
	// SkipUnchanged, with a Rate and no snippet, makes no frames for a file's samples while its picture stays the same.
	SkipUnchanged bool

	// Region keeps to one part of the picture, in place of the source's.
	Region Box
	// Follow cuts the box that holds the action out of each frame, before it is resized. It finds the box in the stacks, so it needs Pairs.
	// With Samples or Multiple, one box serves the whole clip, and the samples come once it has been read. Otherwise the box moves.
	Follow bool
	// Overview, if set, is the size of a copy of each sample's frame from before the box is cut out.
	Overview Size

	Colour []Size // each sample's frame comes in all of these sizes
	Mirror bool
	// ShrinkOnly leaves a frame at its own size where that is below a size's ShortSide.
	ShrinkOnly bool

	// Pairs are the consecutive pairs of grey frames round each sample, or 0 for none. With EveryFrame they start at it.
	Pairs    int
	Interval float64 // the frames of a pair are as near as can be to this many seconds apart
	Grey     Size

	// Snippet asks for colour frames round each sample, for a network with a time axis. It cannot go with Follow.
	Snippet Snippet
}

// A Snippet is Length frames of one size. A Stride of 1 takes every frame of video at up to 44 a second, and about 30 a second of quicker video.
type Snippet struct {
	Length, Stride int
	Size           Size
}

// A Sample is one moment of a video. Samples may share frames, so none may be changed.
type Sample struct {
	Plan   int     // the index of the plan that asked for it
	Index  int     // counts that plan's samples
	Time   float64 // of the colour frame, in seconds on a player's clock
	Colour []*RGB
	// Unchanged means that it has no frames, and is as the sample before it but for its Index and Time.
	Unchanged bool
	// Picture is the plan's region, or else the whole frame. Box is the part of it that was cut out, for a plan that follows the action.
	Picture, Box Box
	Overview     *RGB
	// End is when the last frame of the video, or of its stretch, leaves the screen. Live video has none.
	End float64
	// Gap is the start and end of a stretch with no footage that lies just before this sample, or else zeros.
	// It is the wait for a late first picture, a leap of the clock, a very long pause, or a reconnection.
	Gap [2]float64
	// Interval is the video's usual time between frames.
	Interval float64
	// Stack has one frame more than the plan has pairs. Where the video is too
	// short or too slow for that it has fewer, but at least two.
	Stack []*Frame
	// Snippet has fewer frames than the plan asks for, or none, where the footage is too short.
	Snippet []*RGB
}

// A Frame is one grey frame of a stack.
type Frame struct {
	*image.Gray
	Time float64
	// Whole is a small copy from before the box was cut out, where that box can move.
	Whole *image.Gray
}
