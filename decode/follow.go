package decode

import (
	"cmp"
	"errors"
	"image"
	"slices"

	"gocv.io/x/gocv"

	"actionrec/follow"
	"actionrec/video"
)

// A follower serves a plan that follows the action. It has that plan's frames made large, finds the box in them, and cuts it out.
type follower struct {
	plan    Plan
	region  video.Box   // that the box lies in
	large   image.Point // the size of the frames that it is given
	cutter  *converter
	tracker *follow.Tracker // nil where one box serves the whole clip

	small   map[*Frame]*image.Gray // for finding the box, of the latest stack
	cut     map[*Frame]*Frame      // of the latest stack, with its box
	box     video.Box
	glances []follow.Glance
	held    []Sample
}

// The most pixels of the large frames: of all that wait for a whole clip's box, and of one that is cut at once.
const mostHeldPixels, mostTrackedPixels = 100 * 1280 * 720, 2560 * 1440

// newFollower also returns the plan that gives it its frames. A whole clip has a number of samples, and anything else none.
func newFollower(plan Plan, s shape, samples int) (*follower, Plan) {
	f := &follower{plan: plan, region: cmp.Or(plan.Region, video.Whole(s.native)), cutter: newConverter(shape{})}
	large, most := plan, mostTrackedPixels
	if samples > 0 {
		most = mostHeldPixels / samples / (large.Pairs + 1)
	} else {
		f.tracker = new(follow.Tracker)
	}
	f.large = halvedTo(f.region.Rect().Size(), most)
	large.Grey, large.Mirror, large.ShrinkOnly = Size{Width: f.large.X, Height: f.large.Y}, false, false
	if large.Colour = nil; plan.Colour != nil {
		large.Colour = []Size{large.Grey}
	}
	return f, large
}

func halvedTo(size image.Point, mostPixels int) image.Point {
	for size.X*size.Y > mostPixels {
		size = size.Div(2)
	}
	return size
}

// take returns the sample with its box cut out or, for a whole clip, keeps it.
func (f *follower) take(s Sample) (_ Sample, ready bool, err error) {
	small, stack := map[*Frame]*image.Gray{}, make([]*image.Gray, len(s.Stack))
	for i, frame := range s.Stack {
		if stack[i] = f.small[frame]; stack[i] == nil {
			stack[i] = f.shrunk(frame)
		}
		small[frame] = stack[i]
	}
	if f.small = small; f.cutter.err != nil {
		return s, false, f.cutter.err
	}
	if f.tracker == nil {
		f.glances, f.held = append(f.glances, follow.NewGlance(stack)), append(f.held, s)
		return s, false, nil
	}
	f.moveTo(f.tracker.Next(follow.NewGlance(stack)))
	s, err = f.cutOut(s)
	return s, true, err
}

func (f *follower) smallSize() image.Point { return halvedTo(f.large, follow.MostPixels) }

// shrunk returns a frame as package follow reads it.
func (f *follower) shrunk(frame *Frame) *image.Gray {
	c, size := f.cutter, f.smallSize()
	return greyOf(f.resized(frame.Pix, gocv.MatTypeCV8UC1, image.Rectangle{Max: f.large}, size, func(m gocv.Mat) gocv.Mat {
		return c.then(func(dst *gocv.Mat) error { return gocv.Blur(m, dst, image.Pt(3, 3)) })
	}), size)
}

// resized returns the pixels of a part of a large frame, after one more step.
func (f *follower) resized(pixels []uint8, kind gocv.MatType, part image.Rectangle, size image.Point, last func(gocv.Mat) gocv.Mat) []uint8 {
	c := f.cutter
	whole, err := gocv.NewMatFromBytes(f.large.Y, f.large.X, kind, pixels)
	if c.err = errors.Join(c.err, err); err != nil {
		return nil
	}
	defer whole.Close()
	c.used = 0
	m := last(c.resized(c.part(whole, part), size))
	return m.ToBytes()
}

// moveTo takes a box in the small frames.
func (f *follower) moveTo(found image.Rectangle) {
	if box := video.BoxOf(found).Moved(video.Whole(f.smallSize()), f.region); box != f.box {
		f.box, f.cut = box, nil
	}
}

// part returns the box in the large frames.
func (f *follower) part() image.Rectangle {
	return f.box.Moved(f.region, video.Whole(f.large)).Rect()
}

func (f *follower) sizeOf(size Size) image.Point {
	return shape{}.sizeOf(size, Plan{Region: f.box, ShrinkOnly: f.plan.ShrinkOnly})
}

// settle finds a whole clip's box. It reports whether the large frames have the detail for it.
func (f *follower) settle() (sharp bool) {
	f.moveTo(follow.Find(f.glances))
	sizes := append(slices.Clip(f.plan.Colour), f.plan.Grey)
	return f.large == f.region.Rect().Size() || !slices.ContainsFunc(sizes, func(size Size) bool { return f.sizeOf(size).Y > f.part().Dy() })
}

func (f *follower) cutOut(s Sample) (Sample, error) {
	mirrored := func(m gocv.Mat) gocv.Mat {
		if f.plan.Mirror {
			return f.cutter.then(func(dst *gocv.Mat) error { return gocv.Flip(m, dst, 1) })
		}
		return m
	}
	large, cut := s, map[*Frame]*Frame{}
	s.Box, s.Colour, s.Stack = f.box, nil, nil
	for _, wanted := range f.plan.Colour {
		size := f.sizeOf(wanted)
		s.Colour = append(s.Colour, &RGB{Width: size.X, Height: size.Y, Pix: f.resized(large.Colour[0].Pix, gocv.MatTypeCV8UC3, f.part(), size, mirrored)})
	}
	size := f.sizeOf(f.plan.Grey)
	for _, frame := range large.Stack {
		if cut[frame] = f.cut[frame]; cut[frame] == nil {
			cut[frame] = &Frame{Gray: greyOf(f.resized(frame.Pix, gocv.MatTypeCV8UC1, f.part(), size, mirrored), size), Time: frame.Time}
			if f.tracker != nil {
				cut[frame].Whole = f.small[frame]
			}
		}
		s.Stack = append(s.Stack, cut[frame])
	}
	f.cut = cut
	return s, f.cutter.err
}

// followers holds one for each plan that follows the action, and nil for the others.
type followers []*follower

// newFollowers also returns the plans to decode. samples gives the count of a plan that is for a whole clip.
func newFollowers(plans []Plan, s shape, samples func(Plan) int) (all followers, decoded []Plan) {
	all, decoded = make(followers, len(plans)), slices.Clone(plans)
	for i, plan := range plans {
		if plan.Follow {
			all[i], decoded[i] = newFollower(plan, s, samples(plan))
		}
	}
	return all, decoded
}

func (all followers) close() {
	for _, f := range all {
		if f != nil {
			f.cutter.close()
		}
	}
}

// before returns what takes the decoded samples, and passes on those that are ready.
func (all followers) before(use func(Sample) error, threads Threads) func(Sample) error {
	return func(s Sample) error {
		if all[s.Plan] == nil || s.Unchanged {
			return use(s)
		}
		thread := thread{take: threads.Take}
		thread.hold()
		s, ready, err := all[s.Plan].take(s)
		if thread.release(); !ready || err != nil {
			return err
		}
		return use(s)
	}
}

// finish passes on the samples that waited for a whole clip's box. Where that is too small
// for the frames that were held, it has again decode the box alone, at full size.
func (f *follower) finish(use func(Sample) error, threads Threads, again func(Plan, func(Sample) error) error) error {
	if f == nil || len(f.held) == 0 {
		return nil
	}
	out := outbox{thread: thread{take: threads.Take}, use: use}
	defer out.release()
	if out.hold(); !f.settle() {
		plan := f.plan
		plan.Follow, plan.Region, plan.Overview = false, f.box, Size{}
		for i := range f.held {
			f.held[i].Colour, f.held[i].Stack = nil, nil
		}
		out.release()
		return again(plan, func(s Sample) error {
			first := f.held[s.Index]
			s.Plan, s.Picture, s.Box, s.Overview = first.Plan, first.Picture, f.box, first.Overview
			return use(s)
		})
	}
	for i := range f.held {
		s, err := f.cutOut(f.held[i])
		if err != nil {
			return err
		}
		f.held[i] = Sample{}
		out.add(s)
		if err := out.sendIfDue(); err != nil {
			return err
		}
		out.hold()
	}
	return out.send()
}
