package dataset

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"actionrec/video"
)

// A frameClock is when each of a video's frames is shown, and then when the last one ends.
// With no times, frames follow each other at the rate.
type frameClock struct {
	times []float64
	rate  float64
}

// newFrameClock takes the mean rate, which rounded timestamps do not disturb, unless the rate varies.
func newFrameClock(times []float64) frameClock {
	gaps := make([]float64, len(times)-1)
	for i := range gaps {
		gaps[i] = times[i+1] - times[i]
	}
	slices.Sort(gaps)
	mean, usual := float64(len(gaps)-1)/times[len(gaps)-1], 1/gaps[len(gaps)/2]
	if near(mean, usual) || math.IsInf(usual, 0) {
		return frameClock{times, mean}
	}
	return frameClock{times, usual}
}

func near(a, b float64) bool { return math.Abs(a-b) < 0.03*b }

// countedAt allows for a table whose frames were taken at another rate than the video's own.
func (c frameClock) countedAt(rate float64) frameClock {
	frames := len(c.times) - 1
	if rate == 0 || near(rate, c.rate) || near(rate, float64(frames)/c.times[frames]) {
		return c
	}
	return frameClock{rate: rate}
}

func (c frameClock) frameAt(seconds float64) float64 {
	if c.times == nil {
		return math.Round(seconds * c.rate)
	}
	return float64(sort.SearchFloat64s(c.times, seconds-1e-6))
}

func (c frameClock) time(cell cellTime) (float64, error) {
	switch last := float64(len(c.times) - 1); {
	case !cell.needsVideo():
		return cell.seconds, nil
	case cell.kind != frameNumber:
		return c.timecode(cell)
	case c.times == nil:
		return toMicrosecond(cell.frames / c.rate), nil
	case cell.frames > last: // the decoder says whether it is too far out
		return toMicrosecond(c.times[int(last)] + (cell.frames-last)/c.rate), nil
	}
	return toMicrosecond(c.times[int(cell.frames)]), nil
}

// timecode counts a whole number of frames to each second, so at 29.97 a second its seconds are long.
func (c frameClock) timecode(cell cellTime) (float64, error) {
	whole := math.Round(c.rate)
	if cell.frames >= whole {
		return 0, fmt.Errorf("its timecode names frame %g of a second, and the video has %.4g frames a second", cell.frames, c.rate)
	}
	rate, frames := whole, cell.seconds*whole+cell.frames
	if slowed := whole / 1.001; math.Abs(c.rate-slowed) < math.Abs(c.rate-whole) && c.rate > whole/1.002 {
		rate = slowed
		if minutes := math.Floor(cell.seconds / 60); cell.kind == dropFrameTimecode {
			frames -= math.Round(whole/15) * (minutes - math.Floor(minutes/10))
		}
	}
	return toMicrosecond(frames / rate), nil
}

// timeRows turns the frames and timecodes of rows into seconds, opening each video once. It drops the rows of unreadable videos.
func (r *reader) timeRows(rows []row) ([]row, error) {
	var sources []video.Source
	waiting, unreadable := map[video.Source][]*row{}, map[string]bool{}
	for i := range rows {
		if row := &rows[i]; row.stretch.needsVideo() {
			source := video.Source{Path: row.Path, FrameRate: row.FrameRate}
			if waiting[source] = append(waiting[source], row); len(waiting[source]) == 1 {
				sources = append(sources, source)
			}
		}
	}
	for _, source := range sources {
		if r.FrameTimes == nil {
			return nil, lineError{waiting[source][0].line, "times in frames cannot be used here; write seconds"}
		}
		times, err := r.FrameTimes(source)
		if err == nil && len(times) < 3 {
			err = fmt.Errorf("%s: %w: it has fewer than two frames", source.Path, video.ErrNotVideo)
		}
		if errors.Is(err, video.ErrNoDecoder) || errors.Is(err, context.Canceled) {
			return nil, err
		} else if err != nil {
			r.Unreadable, unreadable[source.Path] = append(r.Unreadable, err), true
			continue
		}
		clock := newFrameClock(times)
		for _, row := range waiting[source] {
			if err := row.checkFits(len(times) - 1); err != nil {
				return nil, err
			}
			if row.Start, row.End, err = row.stretch.seconds(clock.countedAt(row.rate)); err != nil {
				return nil, lineError{row.line, err.Error()}
			}
		}
	}
	return slices.DeleteFunc(rows, func(row row) bool { return unreadable[row.Path] }), nil
}
