package sequence

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

// A grammar is what the annotations say of time. With the moments' scores it makes a hidden semi-Markov model.
type grammar struct {
	// Follows[a][b] is the logarithm of the probability that b comes next after a.
	Follows   [][]float64
	Durations []duration
}

// A duration is log-logistic, in moments. Its tail is heavy, so a night's sleep stays whole though only naps were annotated.
type duration struct{ Median, Shape float64 }

// lasts is the probability that an event has at least n moments.
func (d duration) lasts(n int) float64 { return 1 / (1 + math.Pow((float64(n)-1)/d.Median, d.Shape)) }

// A stretch is some moments with one label.
type stretch struct{ label, length int }

func stretchesOf(labels []int) (all []stretch) {
	for i, label := range labels {
		if i == 0 || label != labels[i-1] {
			all = append(all, stretch{label: label})
		}
		all[len(all)-1].length++
	}
	return all
}

// fitGrammar takes each recording's label for each moment. The last of the labels is the background.
func fitGrammar(recordings [][]int, labels int) grammar {
	// A change that was never seen stays possible, and so does any duration of a label that was seen once or twice.
	const unseenChanges, assumedEvents, assumedSpread, leastSpread = 0.3, 2, 1, 0.5
	g, lengths := grammar{Durations: make([]duration, labels)}, make([][]float64, labels)
	for range labels {
		g.Follows = append(g.Follows, slices.Repeat([]float64{unseenChanges}, labels))
	}
	for _, recording := range recordings {
		all, before := stretchesOf(recording), -1
		for i, s := range all {
			// People leave a moment between two events that really follow each other.
			if s.label == labels-1 && s.length < Rate && i > 0 && i < len(all)-1 && before != all[i+1].label {
				continue
			}
			if lengths[s.label] = append(lengths[s.label], math.Log(float64(s.length))); before >= 0 {
				g.Follows[before][s.label]++
			}
			before = s.label
		}
	}
	for label, logs := range lengths {
		total := floats.Sum(g.Follows[label]) - g.Follows[label][label]
		for next, count := range g.Follows[label] {
			g.Follows[label][next] = math.Log(count / total)
		}
		if logs == nil {
			logs = []float64{math.Log(4 * Rate)}
		}
		mean, variance := stat.PopMeanVariance(logs, nil)
		spread := math.Sqrt((variance*float64(len(logs)) + assumedEvents*assumedSpread) / float64(len(logs)+assumedEvents))
		g.Durations[label] = duration{math.Exp(mean), math.Pi / math.Sqrt(3) / max(spread, leastSpread)}
	}
	return g
}

// An Event is a stretch of a recording with one label, in seconds.
type Event struct {
	Label      int
	Start, End float64
	// Probability is the label's mean over the stretch.
	Probability float64
}

// A search is Viterbi's algorithm over the starts of events, in memory that grows with the events and not with the time.
type search struct {
	*grammar
	open [][]guess // by label, the likeliest first
}

// A guess is an event that is under way, with the best events before it.
type guess struct {
	label, length int
	start, sum    float64 // sum is of its label's probabilities
	score         float64 // of all the moments and the events before it
	lasting       float64 // the probability that it has lasted so long
	standing      float64 // the score with that
	before        *guess
}

// mostGuesses is for each label. Its guesses gain alike from later moments, so one that is far behind never catches up.
const mostGuesses = 16

// extend adds a moment that begins at a time, with each label's score and probability.
func (s *search) extend(start float64, scores, probabilities []float64) {
	fresh := make([]guess, len(scores))
	for label := range fresh {
		if fresh[label] = (guess{label: label, start: start}); s.open != nil {
			fresh[label].score = math.Inf(-1)
		}
	}
	for label, guesses := range s.open {
		ended, score := s.bestToEnd(guesses)
		for next := range fresh {
			if after := score + s.Follows[label][next]; next != label && after > fresh[next].score {
				fresh[next].score, fresh[next].before = after, &ended
			}
		}
	}
	if s.open == nil {
		s.open = make([][]guess, len(scores))
	}
	for label := range s.open {
		guesses := append(s.open[label], fresh[label])
		for i := range guesses {
			g := &guesses[i]
			g.length, g.score, g.sum = g.length+1, g.score+scores[label], g.sum+probabilities[label]
			g.lasting = s.Durations[label].lasts(g.length)
			g.standing = g.score + math.Log(g.lasting)
		}
		slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.standing, a.standing) })
		s.open[label] = guesses[:min(len(guesses), mostGuesses)]
	}
}

func (s *search) bestToEnd(guesses []guess) (best guess, score float64) {
	score = math.Inf(-1)
	for _, g := range guesses {
		own := g.standing // the recording may have begun at any point of its first event
		if g.before != nil {
			own = g.score + math.Log(g.lasting-s.Durations[g.label].lasts(g.length+1))
		}
		if own > score {
			best, score = g, own
		}
	}
	return best, score
}

// standings returns the score of each label's likeliest guess.
func (s *search) standings() (all []float64) {
	for _, guesses := range s.open {
		all = append(all, guesses[0].standing)
	}
	return all
}

// events returns the likeliest series of them, up to a time.
func (s *search) events(end float64) (all []Event) {
	if s.open == nil {
		return nil
	}
	for g := &s.open[floats.MaxIdx(s.standings())][0]; g != nil; g, end = g.before, g.start {
		all = append(all, Event{g.label, g.start, end, min(g.sum/float64(g.length), 1)})
	}
	slices.Reverse(all)
	return all
}
