package classify

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"actionrec/internal/reference"
)

// uneven returns classes of the given sizes, with long descriptors and each sample in a group of its own.
func uneven(seed uint64, signal float32, sizes ...int) Set {
	random := rand.New(rand.NewPCG(seed, 1))
	set := Set{Classes: len(sizes), Descriptors: make([][][]float32, 1)}
	for class, size := range sizes {
		for range size {
			descriptor := make([]float32, 1000)
			for j := range descriptor {
				descriptor[j] = float32(random.NormFloat64())
			}
			descriptor[class] += signal
			set.Descriptors[0], set.Labels, set.Groups = append(set.Descriptors[0], descriptor), append(set.Labels, class), append(set.Groups, fmt.Sprint(len(set.Labels)))
		}
	}
	return set
}

func TestClassWeightsMatchScikitLearn(t *testing.T) {
	want, set := reference.Load(t, "testdata/liblinear.safetensors"), blobs(0, 60, 4)
	// Twelve dimensions leave a sample no novelty, so the weights alone are at work.
	points := want["first"].Rows()
	set.Descriptors, set.Classes = [][][]float32{points[:60]}, 3
	for i := range set.Labels {
		set.Labels[i], set.Groups[i] = max(i%4-1, 0), fmt.Sprint(i)
	}
	for name, settings := range map[string]Settings{"balanced": {C: 3}, "balanced joint": {C: 1, Scheme: Joint}} {
		c, _ := train(t, set, settings)
		var got []float32
		for _, point := range points {
			for _, score := range c.Decide([][]float32{point}).Scores {
				got = append(got, float32(score))
			}
		}
		if d := reference.Distance(got, want[name].Values); d > 0.02 {
			t.Errorf("%s: off by %g", name, d)
		}
	}
}

func TestASmallClassCanBeRight(t *testing.T) {
	for _, sizes := range [][]int{{40, 2}, {2, 30, 30}} {
		set, fresh := uneven(1, 16, sizes...), uneven(2, 16, slices.Repeat([]int{40}, len(sizes))...)
		for _, scheme := range []Scheme{OneVersusRest, OneVersusOne, Joint} {
			for _, graph := range []Graph{{}, DefaultGraph(LDA)} {
				for _, kind := range []KernelKind{Linear, RBF} {
					set.Kernels = []Kernel{{Kind: kind}}
					c, held := train(t, set, Settings{C: DefaultC, Scheme: scheme, Graph: graph})
					right := make([]float64, len(sizes))
					for i, label := range fresh.Labels {
						if c.Decide(fresh.sample(i)).Best() == label {
							right[label]++
						}
					}
					if floats.Min(right) < 36 || accuracy(held) < 1 {
						t.Errorf("%v, %q, %q, %q: %v of 40 new samples right, and %.2f of those held out", sizes, scheme, graph.Kind, kind, right, accuracy(held))
					}
				}
			}
		}
	}
}

func TestCalibrationWeighsClassesAlike(t *testing.T) {
	// Every answer is class 0, which is right on 95% of the samples and on half of the classes.
	answer := Decision{Scores: []float64{1, -1}}
	held := append(slices.Repeat([]HeldOut{{Label: 0, Decision: answer}}, 40), slices.Repeat([]HeldOut{{Label: 1, Decision: answer}}, 2)...)
	sharpness, losses := calibrate(held)
	if p, loss := (&Classifier{Sharpness: sharpness}).Probabilities(answer.Scores)[0], floats.Sum(losses)/42; p > 0.53 || math.Abs(loss-math.Ln2) > 0.01 {
		t.Errorf("probability %.2f and loss %.3f, not those of a coin", p, loss)
	}
}

func TestEachFoldOfFewSamplesTestsEveryClass(t *testing.T) {
	for classes := 2; classes <= 4; classes++ {
		for size := 2; size <= FoldCount; size++ {
			set := uneven(3, 0, slices.Repeat([]int{size}, classes)...)
			folds, count := Folds(set.Labels, set.Groups)
			for class, spread := range countByClass(set.Labels, folds) {
				if count != size || spread != size {
					t.Errorf("%d classes of %d: class %d is in %d of %d folds", classes, size, class, spread, count)
				}
			}
		}
	}
	// Two folds cannot part each of three pairs.
	if _, count := Folds([]int{0, 0, 1, 1, 2, 2}, []string{"a", "b", "b", "c", "c", "a"}); count != 3 {
		t.Errorf("%d folds for three classes that share three groups", count)
	}
}

func TestThreeSamplesAClassAreNotReportedBelowChance(t *testing.T) {
	var all []HeldOut
	for seed := range uint64(40) {
		_, held := train(t, uneven(seed, 0, 3, 3), Settings{C: DefaultC})
		all = append(all, held...)
	}
	if got := accuracy(all); len(all) != 240 || math.Abs(got-0.5) > 0.12 {
		t.Errorf("accuracy %.2f on %d samples of noise", got, len(all))
	}
}
