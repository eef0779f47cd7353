package decode

import "math"

// snippetStep is the time between a snippet's frames. Video networks are trained at up to 30 frames a
// second, so quicker video is thinned to about that before the stride applies.
func snippetStep(plan Plan, interval float64) float64 {
	return float64(plan.Snippet.Stride) * max(math.Round(1/(30*interval)), 1) * interval
}

func (c *converter) snippetFrame(plan Plan) *RGB {
	return c.picture(version{c.sizeOf(plan.Snippet.Size, plan), plan.Mirror, plan.Region})
}

// A liveSnippet is the latest frames of a feed, a step apart.
type liveSnippet struct {
	frames []*RGB
	latest float64
}

func (l *liveSnippet) offer(c *converter, plan Plan, now, interval float64) {
	if plan.Snippet.Length == 0 || (l.frames != nil && l.latest+snippetStep(plan, interval) > now+interval/2) {
		return
	}
	l.frames, l.latest = append(l.frames, c.snippetFrame(plan)), now
	l.frames = l.frames[max(len(l.frames)-plan.Snippet.Length, 0):]
}
