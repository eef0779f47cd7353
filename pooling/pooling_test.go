package pooling

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"actionrec/internal/reference"
)

func mustNew(t testing.TB, settings Settings, training, negatives [][]float32) *Pooler {
	t.Helper()
	p, err := New(settings, Measure([][][]float32{training}), negatives)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func randomBag(random *rand.Rand, n, length int) [][]float32 {
	shared := make([]float32, length)
	for i := range shared {
		shared[i] = random.Float32()
	}
	bag := make([][]float32, n)
	for i := range bag {
		bag[i] = slices.Clone(shared)
		for j := range bag[i] {
			bag[i][j] += 0.3 * random.Float32()
		}
	}
	return bag
}

func TestSVMPMatchesLIBSVM(t *testing.T) {
	want := reference.Load(t, "testdata/libsvm.safetensors")
	bag := want["bag"].Rows()
	for _, c := range []float64{0.01, 1, 10, 10000} {
		got := mustNew(t, Settings{Method: SVMP, C: c}, bag, want["negatives"].Rows()).Pool(bag)
		if d := reference.Distance(got, want[fmt.Sprint("C=", c)].Values); d > 2e-4 {
			t.Errorf("C = %g: off by %g", c, d)
		}
	}
}

func TestSVMPIgnoresOrderAndScale(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	for range 20 {
		bag, negatives := randomBag(random, 1+random.IntN(30), 40), randomBag(random, 50, 40)
		training := append(randomBag(random, 30, 40), bag...)
		want := mustNew(t, Default(), training, negatives).Pool(bag)
		random.Shuffle(len(bag), func(i, j int) { bag[i], bag[j] = bag[j], bag[i] })
		for _, feature := range slices.Concat(training, negatives) {
			for i := range feature {
				feature[i] = 100*feature[i] - 7
			}
		}
		if d := reference.Distance(mustNew(t, Default(), training, negatives).Pool(bag), want); d > 2e-3 {
			t.Fatalf("off by %g", d)
		}
	}
}

func TestDegenerateBagsGiveFiniteDescriptors(t *testing.T) {
	same, zero := slices.Repeat([][]float32{{1, 2, 3}}, 25), slices.Repeat([][]float32{{0, 0, 0}}, 25)
	for _, method := range []Method{SVMP, NSVMP, Mean, Max, Rank} {
		for _, bag := range [][][]float32{same, zero} {
			Normalise(bag)
			if got := mustNew(t, Settings{Method: method, C: 10, Positives: 30}, bag, bag).Pool(bag); math.IsInf(reference.Distance(got, got), 0) {
				t.Errorf("%s gives %v", method, got)
			}
		}
	}
}

func TestBaselinesAndNormalising(t *testing.T) {
	bag := [][]float32{{6, -2}, {0, 8}, {3, 6}}
	for method, want := range map[Method][]float32{Mean: {0.6, 0.8}, Max: {0.6, 0.8}} {
		if got := mustNew(t, Settings{Method: method}, bag, nil).Pool(bag); reference.Distance(got, want) > 1e-6 {
			t.Errorf("%s gives %v", method, got)
		}
	}
	bag = [][]float32{{1, -3}, {-1, 0}}
	if mean, most := mustNew(t, Settings{Method: Mean}, bag, nil).Pool(bag), mustNew(t, Settings{Method: Max}, bag, nil).Pool(bag); mean[1] != -1 || most[0] != 1 {
		t.Errorf("mean %v, max %v", mean, most)
	}
	bag = [][]float32{{9, -16}}
	if Normalise(bag); reference.Distance(bag[0], []float32{0.6, -0.8}) > 1e-6 {
		t.Errorf("normalised to %v", bag[0])
	}
}

func TestMisfitNegativesAreRefused(t *testing.T) {
	for _, negatives := range [][][]float32{nil, {{1}}} {
		if _, err := New(Default(), Statistics{[]float32{0, 0}, 1}, negatives); err == nil {
			t.Errorf("%v passes", negatives)
		}
	}
}

func TestTheOtherMethodsMatchScikitLearn(t *testing.T) {
	want := reference.Load(t, "testdata/libsvm.safetensors")
	bag := want["bag"].Rows()
	for name, settings := range map[string]Settings{
		"eta=0.2": {Method: SVMP, C: 10, Eta: 0.2}, "eta=0.7": {Method: SVMP, C: 10, Eta: 0.7}, "eta=1": {Method: SVMP, C: 10, Eta: 1},
		"virtual": {Method: SVMP, C: 10}, "nsvmp": {Method: NSVMP, C: 10, Positives: 25}, "rank": {Method: Rank},
	} {
		var virtual []float32
		if name == "virtual" {
			virtual = append([]float32{1}, make([]float32, 19)...)
		}
		p := mustNew(t, settings, bag, want["negatives"].Rows())
		got := p.PoolWith(bag, virtual)
		if d := reference.Distance(got, want[name].Values); d > 2e-3 || len(got) != p.Length(20) {
			t.Errorf("%s: off by %g", name, d)
		}
	}
	if reference.Distance(want["eta=0.2"].Values, want["eta=1"].Values) < 0.01 {
		t.Error("the reference never stops early")
	}
}

func TestNSVMPHasOneLengthForBagsOfAnySize(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 0))
	p := mustNew(t, Settings{Method: NSVMP, C: 10, Positives: 10}, randomBag(random, 30, 8), randomBag(random, 20, 8))
	for _, n := range []int{1, 10, 40} {
		if got := p.Pool(randomBag(random, n, 8)); len(got) != 90 || got[0] <= 0 || slices.Min(got[30:]) >= 0 {
			t.Errorf("%d features: %v", n, got)
		}
	}
}

func TestBadSettingsAreRefused(t *testing.T) {
	for _, s := range []Settings{
		{Method: "mean+"}, {Method: "mean+mean"}, {Method: "scores+max"}, {Method: "max+svmp"},
		{Method: SVMP, C: 1, Eta: 1.5}, {Method: NSVMP, C: 1},
	} {
		if s.Validate() == nil {
			t.Errorf("%+v passes", s)
		}
	}
}
