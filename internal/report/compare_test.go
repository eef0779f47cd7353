package report

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"actionrec"
)

func TestSignFlipsAgreeWithTryingThemAllAndWithTheBinomial(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		leads, sum, extreme := make([]int, random.IntN(9)), 0, 0.0
		for i := range leads {
			leads[i] = random.IntN(9) - 3
			sum += leads[i]
		}
		for signs := range 1 << len(leads) {
			flipped := 0
			for i, lead := range leads {
				flipped += lead * (signs>>i&1*2 - 1)
			}
			if flipped*flipped >= sum*sum {
				extreme++
			}
		}
		if got, want := signFlipTest(leads), extreme/float64(int(1)<<len(leads)); math.Abs(got-want) > 1e-12 {
			t.Fatalf("%v: %v, want %v", leads, got, want)
		}
	}
	// With a clip to a group, it is McNemar's exact test.
	leads := make([]int, 300)
	for i := range leads {
		leads[i] = min(i/130, 1)*2 - 1
	}
	if got, want := signFlipTest(leads), 2*(distuv.Binomial{N: 300, P: 0.5}).CDF(130); math.Abs(got-want) > 1e-9 {
		t.Errorf("%v, want %v", got, want)
	}
}

func TestALeadWithinOneGroupIsNotMoreThanChance(t *testing.T) {
	model := func(name string, wrong, groups int) Scores {
		predictions := make(actionrec.Predictions, 40)
		for i := range predictions {
			p := &predictions[i]
			if p.Path, p.Label, p.Group, p.Rank = fmt.Sprint(i), "a", fmt.Sprint(i*groups/40), 1; i < wrong {
				p.Rank = 2
			}
		}
		return Score(name, predictions)
	}
	if d := Compare([]Scores{model("a", 0, 4), model("b", 10, 4)}).Differences[0]; d != (Difference{"a", "b", 0.25, 10, 0, 4, 1, false}) {
		t.Errorf("%+v", d)
	}
	// Holm multiplies the least of three by 3, and the next by 2.
	d := Compare([]Scores{model("a", 10, 40), model("b", 0, 40), model("c", 7, 40)}).Differences
	if d[0] != (Difference{"a", "b", -0.25, 0, 10, 40, 3 * 2.0 / 1024, true}) || d[2].P != 2*2.0/128 || d[1].P != 0.25 || d[1].Significant {
		t.Errorf("%+v", d)
	}
}
