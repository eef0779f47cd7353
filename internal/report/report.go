// Package report turns predictions into the figures and files of an evaluation.
package report

import (
	"cmp"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"actionrec"
)

// A Share is a rate from 0 to 1, with its 95% confidence interval.
type Share struct {
	Value float64 `json:"value"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`
}

// A Confusion is how often one class was taken for another.
type Confusion struct {
	Label     string `json:"label"`
	Predicted string `json:"predicted"`
	Clips     int    `json:"clips"`
}

// Scores are the figures of one test set.
type Scores struct {
	Name      string `json:"name,omitempty"`
	Clips     int    `json:"clips"`
	Top1      Share  `json:"top1"`
	Top5      Share  `json:"top5"`
	MeanClass Share  `json:"mean_class_accuracy"`
	// Matrix counts the clips of each of the Classes, a row each, by the class that they were given.
	Classes    []string    `json:"classes"`
	Matrix     [][]int     `json:"confusion_matrix"`
	Confusions []Confusion `json:"worst_confusions"`

	predictions actionrec.Predictions
}

const worstConfusions = 5

// Score summarises one or more predictions.
func Score(name string, predictions actionrec.Predictions) Scores {
	s := Scores{Name: name, Clips: len(predictions), Confusions: []Confusion{}, predictions: predictions}
	seen := map[string]bool{}
	for _, p := range predictions {
		seen[p.Label], seen[p.Best.Label] = true, true
	}
	s.Classes = slices.Sorted(maps.Keys(seen))
	for range s.Classes {
		s.Matrix = append(s.Matrix, make([]int, len(s.Classes)))
	}
	for _, p := range predictions {
		s.Matrix[s.index(p.Label)][s.index(p.Best.Label)]++
	}
	for label, row := range s.Matrix {
		for predicted, clips := range row {
			if predicted != label && clips > 0 {
				s.Confusions = append(s.Confusions, Confusion{s.Classes[label], s.Classes[predicted], clips})
			}
		}
	}
	slices.SortStableFunc(s.Confusions, func(a, b Confusion) int { return b.Clips - a.Clips })
	s.Confusions = s.Confusions[:min(len(s.Confusions), worstConfusions)]
	s.estimate()
	return s
}

func (s *Scores) index(label string) int {
	i, _ := slices.BinarySearch(s.Classes, label)
	return i
}

// estimate bootstraps over each class's groups, since the clips of a group are right or wrong together.
func (s *Scores) estimate() {
	type tally struct{ clips, top1, top5 float64 }
	classes, places := make([][]tally, len(s.Classes)), map[[2]string]int{}
	for _, p := range s.predictions {
		class, key := s.index(p.Label), [2]string{p.Label, cmp.Or(p.Group, p.Path)}
		if _, ok := places[key]; !ok {
			places[key], classes[class] = len(classes[class]), append(classes[class], tally{})
		}
		t, one := &classes[class][places[key]], actionrec.Predictions{p}
		*t = tally{t.clips + 1, t.top1 + float64(one.Within(1)), t.top5 + float64(one.Within(5))}
	}
	classes = slices.DeleteFunc(classes, func(groups []tally) bool { return groups == nil })
	rates := func(pick func(i, n int) int) [3]float64 {
		var all tally
		var meanClass float64
		for _, groups := range classes {
			var sum tally
			for i := range groups {
				g := groups[pick(i, len(groups))]
				sum = tally{sum.clips + g.clips, sum.top1 + g.top1, sum.top5 + g.top5}
			}
			all, meanClass = tally{all.clips + sum.clips, all.top1 + sum.top1, all.top5 + sum.top5}, meanClass+sum.top1/sum.clips
		}
		return [3]float64{all.top1 / all.clips, all.top5 / all.clips, meanClass / float64(len(classes))}
	}
	var draws [3][]float64
	random := rand.New(rand.NewPCG(0, 0))
	for range 2000 {
		for i, rate := range rates(func(_, n int) int { return random.IntN(n) }) {
			draws[i] = append(draws[i], rate)
		}
	}
	exact := rates(func(i, _ int) int { return i })
	for i, share := range []*Share{&s.Top1, &s.Top5, &s.MeanClass} {
		slices.Sort(draws[i])
		// A bootstrap sees no doubt in a small set with no errors, so the interval is never inside Wilson's.
		low, high := wilson(exact[i], float64(s.Clips))
		*share = Share{exact[i], min(low, stat.Quantile(0.025, stat.Empirical, draws[i], nil)), max(high, stat.Quantile(0.975, stat.Empirical, draws[i], nil))}
	}
}

func wilson(p, n float64) (low, high float64) {
	const z = 1.96
	centre, half := p+z*z/(2*n), z*math.Sqrt(p*(1-p)/n+z*z/(4*n*n))
	return max((centre-half)/(1+z*z/n), 0), min((centre+half)/(1+z*z/n), 1)
}
