package classify

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"actionrec/internal/reference"
)

func train(t *testing.T, set Set, settings Settings) (*Classifier, []HeldOut) {
	t.Helper()
	trainer, err := NewTrainer(set, settings)
	if err != nil {
		t.Fatal(err)
	}
	c, held, err := trainer.Train(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return c, held
}

// blobs returns n samples in groups of four. Each stream's class means are as far apart as its signal.
func blobs(seed uint64, n, classes int, signals ...float64) Set {
	random := rand.New(rand.NewPCG(seed, 0))
	set := Set{Classes: classes, Descriptors: make([][][]float32, len(signals))}
	for i := range n {
		set.Labels, set.Groups = append(set.Labels, i%classes), append(set.Groups, fmt.Sprint(i/4))
		for stream, signal := range signals {
			descriptor := make([]float32, 30)
			for j := range descriptor {
				descriptor[j] = float32(random.NormFloat64())
			}
			descriptor[i%classes] += float32(signal)
			set.Descriptors[stream] = append(set.Descriptors[stream], descriptor)
		}
	}
	return set
}

func (s Set) sample(i int) (descriptors [][]float32) {
	for _, stream := range s.Descriptors {
		descriptors = append(descriptors, stream[i])
	}
	return descriptors
}

func accuracy(held []HeldOut) float64 {
	return float64(len(slices.DeleteFunc(slices.Clone(held), func(h HeldOut) bool { return !h.Right() }))) / float64(len(held))
}

func TestScoresMatchLIBLINEAR(t *testing.T) {
	want := reference.Load(t, "testdata/liblinear.safetensors")
	first, second, set := want["first"].Rows(), want["second"].Rows(), blobs(0, 60, 4)
	set.Descriptors = [][][]float32{first[:60], second[:60]}
	c, _ := train(t, set, Settings{C: 3, Weights: []float64{0.75, 0.25}})
	for i, scores := range want["scores"].Rows() {
		for class, got := range c.Decide([][]float32{first[i], second[i]}).Scores {
			if !(math.Abs(got-float64(scores[class])) < 0.01) {
				t.Fatalf("sample %d, class %d: %.4f, not %.4f", i, class, got, scores[class])
			}
		}
	}
}

func TestWeightsFollowTheUsefulStream(t *testing.T) {
	for seed := range uint64(3) {
		for useful, signals := range [][]float64{{2.5, 0}, {0, 2.5}} {
			if c, _ := train(t, blobs(seed, 120, 4, signals...), Settings{C: DefaultC}); c.Weights[useful] < 0.6 {
				t.Errorf("signals %v: weights %v", signals, c.Weights)
			}
		}
		if c, _ := train(t, blobs(seed, 120, 4, 2, 2), Settings{C: DefaultC}); min(c.Weights[0], c.Weights[1]) < 0.3 {
			t.Errorf("equal signals: weights %v", c.Weights)
		}
	}
}

func TestProbabilitiesAreCalibrated(t *testing.T) {
	for _, signal := range []float64{0, 1.5, 3} {
		c, _ := train(t, blobs(1, 400, 5, signal), Settings{C: DefaultC})
		fresh := blobs(2, 2000, 5, signal)
		surplus := 0.0
		for i, label := range fresh.Labels {
			d := c.Decide(fresh.sample(i))
			if surplus += c.Probabilities(d.Scores)[d.Best()] / 2000; d.Best() == label {
				surplus -= 1.0 / 2000
			}
		}
		if !(math.Abs(surplus) < 0.06) {
			t.Errorf("signal %g: confidence exceeds accuracy by %.2f", signal, surplus)
		}
	}
}

func TestGroupsCannotLeak(t *testing.T) {
	// The samples of a group are the same, and nothing else carries the class.
	set := blobs(3, 240, 3, 0)
	for i := range set.Labels {
		set.Labels[i], set.Descriptors[0][i] = i/4%3, set.Descriptors[0][i/4*4]
	}
	if _, held := train(t, set, Settings{C: DefaultC}); len(held) != 240 || accuracy(held) > 0.5 {
		t.Errorf("%d held out, accuracy %.2f", len(held), accuracy(held))
	}
}

func TestFoldsKeepGroupsWholeAndClassesSpread(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 0))
	for range 100 {
		var labels []int
		var groups []string
		classes := 2 + random.IntN(8)
		for class := range classes {
			for range 2 + random.IntN(9) {
				name := fmt.Sprint(random.Uint64())
				for range 1 + random.IntN(3) {
					labels, groups = append(labels, class), append(groups, name)
				}
			}
		}
		folds, count := Folds(labels, groups)
		for i := range folds {
			if folds[i] != folds[slices.Index(groups, groups[i])] {
				t.Fatal("a group is split")
			}
		}
		for fold := range count {
			if !slices.Contains(folds, fold) || slices.Contains(Testable(labels, folds, classes, fold), false) {
				t.Fatal("a fold is empty, or holds a whole class")
			}
		}
	}
}

func TestSmallAndDegenerateSets(t *testing.T) {
	set := blobs(5, 4, 2, 20, 0)
	set.Descriptors[1] = slices.Repeat([][]float32{{0.3, 0.7}}, 4)
	for wantHeld, groups := range map[int][]string{4: {"a", "b", "c", "d"}, 0: {"a", "a", "a", "a"}} {
		set.Groups = groups
		c, held := train(t, set, Settings{C: DefaultC})
		for i, label := range set.Labels {
			d := c.Decide(set.sample(i))
			if p := c.Probabilities(d.Scores)[label]; len(held) != wantHeld || !(p > 0.5 && p < 0.99) {
				t.Errorf("groups %v: %d held out, and sample %d has probability %.3f", groups, len(held), i, p)
			}
		}
	}
}

func TestCopiesAreNotTestedAndThreadsChangeNothing(t *testing.T) {
	set := blobs(6, 96, 3, 2, 1)
	set.Copies = slices.Repeat([]bool{false, true}, 48)
	one, held := train(t, set, Settings{C: DefaultC, Threads: 1})
	if many, _ := train(t, set, Settings{C: DefaultC, Threads: 7}); !reflect.DeepEqual(one, many) || len(held) != 48 {
		t.Errorf("the classifiers differ, or %d samples were held out", len(held))
	}
	for _, h := range held {
		// Held-out scores and the final classifier measure distance alike.
		d := one.Decide(set.sample(h.Sample))
		ratio := func(d Decision) float64 { return d.Lead / decide(d.Scores, 1).Lead }
		if math.Abs(ratio(d)-ratio(h.Decision)) > 1e-4 {
			t.Fatalf("sample %d: %g against %g", h.Sample, ratio(d), ratio(h.Decision))
		}
	}
}
