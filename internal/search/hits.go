package search

import (
	"cmp"
	"math"
	"slices"

	"actionrec/video"
)

// A Hit is a stretch of a video, in seconds.
type Hit struct {
	Video string  `json:"video"`
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	// Score is that of its best moment, from 0 to 1. It does not depend on what else is searched.
	Score float64 `json:"score"`

	best video.Clip // that moment
}

// A match is a moment's score.
type match struct{ start, end, score float64 }

// shoulder is the share of a hit's score that its neighbours need in order to join it.
const shoulder = 0.8

// hitsOf merges one clip's matches, which are in order. Each hit grows from a peak, and the slopes
// that lead down from it are no hits of their own, so no two hits touch.
func hitsOf(clip video.Clip, matches []match) (hits []Hit) {
	order, taken := make([]int, len(matches)), make([]bool, len(matches))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(matches[b].score, matches[a].score) })
	follows := func(i, step int) bool {
		next := i + step
		return next >= 0 && next < len(matches) && !taken[next] && matches[min(i, next)].end >= matches[max(i, next)].start
	}
	round := func(seconds float64) float64 { return math.Round(1000*seconds) / 1000 }
	for _, peak := range order {
		best := matches[peak]
		if taken[peak] {
			continue
		}
		edge := func(step int) match {
			i := peak
			for ; follows(i, step) && matches[i+step].score >= shoulder*best.score; i += step {
				taken[i+step] = true
			}
			last := matches[i]
			for ; follows(i, step) && matches[i+step].score <= matches[i].score; i += step {
				taken[i+step] = true
			}
			return last
		}
		taken[peak], clip.Start, clip.End = true, best.start, best.end
		hits = append(hits, Hit{clip.Path, round(edge(-1).start), round(edge(1).end), best.score, clip})
	}
	return hits
}
