package decode

import (
	"context"
	"time"
)

// mostLate is how far behind the clock a frame of a recording may be, and still be used.
const mostLate = 200 * time.Millisecond

// A pacer holds a recording to the speed at which it was filmed.
type pacer struct {
	start time.Time
	// The first frame that was too late, since the last one that was not.
	missed   time.Time
	missedBy time.Duration
	slow     bool // leaving frames out did not catch up, so all are used
}

// due waits for a frame's time, and reports whether to use it.
func (p *pacer) due(ctx context.Context, seconds float64) bool {
	offset := time.Duration(seconds * float64(time.Second))
	if p.start.IsZero() {
		p.start = time.Now().Add(-offset)
	}
	switch late := time.Since(p.start.Add(offset)); {
	case late < mostLate || p.slow:
		select {
		case <-ctx.Done():
		case <-time.After(-late):
		}
		p.missed, p.slow = time.Time{}, p.slow && late > 0
		return true
	case p.missed.IsZero():
		p.missed, p.missedBy = time.Now(), late
	default:
		p.slow = time.Since(p.missed) > time.Second && late >= p.missedBy
	}
	return false
}

// isEarly reports that due would wait.
func (p *pacer) isEarly(seconds float64) bool {
	return p.start.IsZero() || time.Since(p.start).Seconds() < seconds
}
