package timeline

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"actionrec/learn"
)

func TestLabellingEqualsTryingEveryPath(t *testing.T) {
	const steps, labels, cost = 7, 3, 0.3
	random := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		l, probabilities := newLabelling([]string{"a", "b"}, cost, 0), make([][]float64, steps)
		for step := range probabilities {
			probabilities[step] = []float64{random.Float64(), random.Float64(), random.Float64()}
			l.extend(float64(step+1), probabilities[step])
		}
		best := 0.0
		for code := range int(math.Pow(labels, steps)) {
			gain := 0.0
			for step, rest := 0, code; step < steps; step, rest = step+1, rest/labels {
				if gain += probabilities[step][rest%labels]; step+1 < steps && rest%labels != rest/labels%labels {
					gain -= cost
				}
			}
			best = max(best, gain)
		}
		got, reached := float64(cost), 0.0
		for _, s := range l.segments() {
			if got += s.Probability*(s.End-s.Start) - cost; s.Start == reached {
				reached = s.End
			}
		}
		if math.Abs(got-best) > 1e-9 || reached != steps {
			t.Fatalf("%v gains %g, and the best path %g", l.segments(), got, best)
		}
	}
}

func TestTheLiveLabelIgnoresABlipAndFollowsEvenANarrowLead(t *testing.T) {
	l, time := newLiveLabel([]string{"a", "b"}, false), 0.0
	feed := func(samples int, a, familiarity float64) (labels string) {
		for range samples {
			time += 1.0 / sampleRate
			labels += l.next(learn.Verdict{Probabilities: []float64{a, 1 - a}, Familiarity: familiarity}, false, time).Label[:1]
		}
		return labels
	}
	got := []string{feed(4, 1, 9), feed(2, 0, 9), feed(3, 1, 9), feed(7, 0.48, 9), feed(4, 0, -9), feed(7, 0, -0.4)}
	if want := []string{"uuaa", "aa", "aaa", "aaaaabb", "bbuu", "uuuuubb"}; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}
