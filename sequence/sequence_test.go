package sequence

import (
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"actionrec/internal/cborcodec"
)

func TestTheSearchEqualsTryingEveryPath(t *testing.T) {
	const steps, labels = 7, 3
	random, g := rand.New(rand.NewPCG(1, 1)), fitGrammar([][]int{{0, 0, 1, 1, 1, 2, 0, 0, 0, 1}}, labels)
	for range 30 {
		s, scores := search{grammar: &g}, make([][]float64, steps)
		for step := range scores {
			scores[step] = []float64{5 * random.Float64(), 5 * random.Float64(), 5 * random.Float64()}
			s.extend(float64(step), scores[step], make([]float64, labels))
		}
		var best, got []int
		most := math.Inf(-1)
		for code := range int(math.Pow(labels, steps)) {
			path, total := make([]int, steps), 0.0
			for step := range path {
				path[step], code = code%labels, code/labels
				total += scores[step][path[step]]
			}
			all := stretchesOf(path)
			for i, each := range all {
				chance := g.Durations[each.label].lasts(each.length)
				if i > 0 {
					if total += g.Follows[all[i-1].label][each.label]; i < len(all)-1 {
						chance -= g.Durations[each.label].lasts(each.length + 1)
					}
				}
				total += math.Log(chance)
			}
			if total > most {
				best, most = path, total
			}
		}
		for _, e := range s.events(steps) {
			got = append(got, slices.Repeat([]int{e.Label}, int(e.End-e.Start))...)
		}
		if !slices.Equal(got, best) {
			t.Fatalf("%v, and the best is %v", got, best)
		}
	}
}

// The labels of a made-up room. Asleep and fallen look alike, and differ by what came before.
const (
	lyingDown = iota
	asleep
	falling // for a second
	fallen
	nobody
)

func night(seed uint64, rounds int) (e Example) {
	random := rand.New(rand.NewPCG(seed, 0))
	for range rounds {
		round := []stretch{{nobody, 10 + random.IntN(20)}, {lyingDown, 12}, {asleep, 10 + random.IntN(8)}}
		if random.IntN(2) == 0 {
			round[1], round[2].label = stretch{falling, Rate}, fallen
		}
		for _, s := range round {
			for i := range s.length {
				m, feature := Moment{Time: (float64(len(e.Labels)) + 0.5) / Rate}, make([]float32, 24)
				for j := range feature {
					feature[j] = 0.01 * random.Float32()
				}
				if feature[[]int{0, 1, 2, 1, 3}[s.label]] = 1; i < 3 || s.label == lyingDown || s.label == falling {
					m.Features, m.Cues = [][]byte{Pack(feature)}, []float32{0}
				}
				e.Moments, e.Labels = append(e.Moments, m), append(e.Labels, s.label)
			}
		}
	}
	e.End = float64(len(e.Labels)) / Rate
	return e
}

func TestStillStatesAndBriefEventsAreLearnt(t *testing.T) {
	examples, test := []Example{night(1, 12), night(2, 12)}, night(3, 8)
	fitted, err := Fit(t.Context(), examples, Settings{Labels: nobody + 1, Sees: []bool{true}, Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	stored, _ := cborcodec.Encode(fitted)
	var m Model
	if err := errors.Join(cborcodec.Decode(stored, &m), m.Check(nobody+1, 1, 1)); err != nil || m.Check(nobody, 1, 1) == nil {
		t.Fatal(err)
	}
	found, err := m.Label(test.Footage)
	want, start := stretchesOf(test.Labels), 0.0
	if err != nil || len(found) != len(want) {
		t.Fatalf("%v for %v: %v", found, want, err)
	}
	for i, s := range want {
		if found[i].Label != s.label || math.Abs(found[i].Start-start) > 0.45 {
			t.Errorf("%+v for %v from %g s", found[i], s, start)
		}
		start += float64(s.length) / Rate
	}

	live, shown := m.Start(0, Options{Live: true}), []int{}
	for _, moment := range test.Moments {
		due, _ := live.Add(moment)
		for _, o := range due {
			shown = append(shown, o.Label)
		}
	}
	if !reflect.DeepEqual(slices.Compact(shown), slices.Compact(test.Labels)) || len(live.points) > 50 {
		t.Errorf("live: %v, holding %d points", shown, len(live.points))
	}
	if _, err := live.Add(Moment{Features: [][]byte{{1}}, Cues: []float32{0}}); !errors.Is(err, ErrMisfit) {
		t.Error(err)
	}
}
