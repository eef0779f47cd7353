package classify

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"actionrec/internal/reference"
	"actionrec/internal/vec"
)

// scoresOf trains on the first 60 points, and returns the scores of all of them, one after another.
func scoresOf(t *testing.T, points [][]float32, classes int, kernel Kernel, settings Settings) (all []float32) {
	t.Helper()
	set := blobs(0, 60, classes)
	set.Descriptors, set.Kernels = [][][]float32{points[:60]}, []Kernel{kernel}
	c, _ := train(t, set, settings)
	if err := c.Validate(classes, []int{len(points[0])}); err != nil {
		t.Fatal(err)
	}
	for _, point := range points {
		for _, score := range c.Decide([][]float32{point}).Scores {
			all = append(all, float32(score))
		}
	}
	return all
}

func TestKernelsSchemesAndGraphsMatchTheReferences(t *testing.T) {
	want := reference.Load(t, "testdata/liblinear.safetensors")
	first, counts := want["first"].Rows(), want["second"].Rows()
	for _, row := range counts {
		for i, value := range row {
			row[i] = max(value, -value)
		}
	}
	check := func(name string, points [][]float32, kernel Kernel, settings Settings) {
		if d := reference.Distance(scoresOf(t, points, 4, kernel, settings), want[name].Values); d > 0.02 {
			t.Errorf("%s: off by %g", name, d)
		}
	}
	check("rbf", first, Kernel{Kind: RBF}, Settings{C: 3})
	check("chi-squared", counts, Kernel{ChiSquared, 3}, Settings{C: 3})
	check("one-versus-one", first, Kernel{}, Settings{C: 3, Scheme: OneVersusOne})
	check("joint", first, Kernel{}, Settings{C: 1, Scheme: Joint})
	check("whitened", first, Kernel{}, Settings{C: 3, Graph: Graph{LDA, 5, maxGraphWeight, 0}})
	for _, kind := range GraphKinds() {
		for _, kernel := range []KernelKind{Linear, RBF} {
			check(string(kind)+" "+string(kernel), first, Kernel{Kind: kernel}, Settings{C: 1, Scheme: Joint, Graph: DefaultGraph(kind)})
		}
	}
}

func TestSpecialCasesReduceToKnownClassifiers(t *testing.T) {
	points := blobs(1, 80, 2, 1.5).Descriptors[0]
	same := func(name string, a, b []float32) {
		if d := reference.Distance(a, b); d > 0.02 {
			t.Errorf("%s: off by %g", name, d)
		}
	}
	joint := scoresOf(t, points, 2, Kernel{}, Settings{C: 1, Scheme: Joint})
	same("a vanishing graph", joint, scoresOf(t, points, 2, Kernel{}, Settings{C: 1, Scheme: Joint, Graph: Graph{MDA, 5, 1e-6, 1}}))
	vec.Scale(joint, 2)
	same("two classes, against the binary SVM with 2C", joint, scoresOf(t, points, 2, Kernel{}, Settings{C: 2}))

	embedded := Settings{C: 1, Scheme: Joint, Graph: DefaultGraph(LFDA)}
	before := scoresOf(t, points, 2, Kernel{}, embedded)
	for _, point := range points {
		vec.Scale(point, 1000)
	}
	same("rescaled input", before, scoresOf(t, points, 2, Kernel{}, embedded))
}

// With more samples and dimensions than pivots, the factor is cut short.
func TestACutFactorPredictsAsItWasTrained(t *testing.T) {
	const n = mostPivots + 60
	set, random := blobs(2, n, 3, 3), rand.New(rand.NewPCG(2, 0))
	for i := range n {
		for range n {
			set.Descriptors[0][i] = append(set.Descriptors[0][i], 0.2*float32(random.NormFloat64()))
		}
	}
	trainer, err := NewTrainer(set, Settings{C: 1, Scheme: Joint, Graph: DefaultGraph(LDA), Threads: 2})
	if err != nil {
		t.Fatal(err)
	}
	c, err := trainer.Fit(t.Context())
	if err != nil || trainer.embedding.rest != 1 {
		t.Fatal("the factor is whole, or ", err)
	}
	_, want := trainer.solve(t.Context(), Joint, set.Labels)
	for i := range n {
		if got := c.Decide(set.sample(i)).Scores; !(math.Abs(got[1]-float64(want[1][i])) < 0.01) {
			t.Fatalf("sample %d: %g, not %g", i, got[1], want[1][i])
		}
	}
}

func TestEverySchemeAndGraphKeepsLabelsOutOfHeldOutScores(t *testing.T) {
	for _, scheme := range []Scheme{OneVersusRest, OneVersusOne, Joint} {
		for _, kind := range GraphKinds() {
			settings := Settings{C: 1, Scheme: scheme, Graph: DefaultGraph(kind)}
			noise := blobs(3, 90, 3, 0)
			noise.Kernels = []Kernel{{Kind: RBF}}
			_, blind := train(t, noise, settings)
			if _, held := train(t, blobs(3, 90, 3, 5), settings); accuracy(held) < 0.85 || accuracy(blind) > 0.5 {
				t.Errorf("%q, %s: accuracy %.2f, and %.2f on noise", scheme, kind, accuracy(held), accuracy(blind))
			}
			// Two samples a class, all the same.
			flat := blobs(4, 4, 2, 0)
			flat.Descriptors[0], flat.Groups = slices.Repeat(flat.Descriptors[0][:1], 4), []string{"a", "b", "c", "d"}
			if c, _ := train(t, flat, settings); math.IsNaN(c.Decide(flat.sample(0)).Lead) {
				t.Errorf("%q, %s: NaN", scheme, kind)
			}
		}
	}
}
