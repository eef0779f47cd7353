package flow

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"actionrec/internal/reference"
)

func TestMedianEqualsSorting(t *testing.T) {
	onEveryPath(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(2, 0))
		for trial := range 400 {
			values := make([]float32, 1+random.IntN(1<<(1+trial%15)))
			for i := range values {
				values[i] = [...]float32{
					float32(random.NormFloat64()), float32(random.IntN(2)), float32(random.IntN(5)), 7, float32(i),
					float32(count(random.IntN(10) == 0)) * random.Float32(),
				}[trial%6]
			}
			want := slices.Sorted(slices.Values(values))[len(values)/2]
			if got := medianOf(values, make([]float32, 2*len(values))); got != want {
				t.Fatalf("trial %d: median of %d values is %g, not %g", trial, len(values), got, want)
			}
		}
	})
}

func TestStacking(t *testing.T) {
	pairs := []Pair{
		NewPair(&Field{5, 1, []float32{1, 1, 1, 4, 40}, []float32{2, 2, 2, -2, 3}}, 1),
		NewPair(&Field{5, 1, []float32{6, 6, 6, 6, 6}, []float32{0, 0, 0, 8, -100}}, 0.5),
	}
	for name, c := range map[string]struct {
		stacking Stacking
		want     []float32
	}{
		"default": {DefaultStacking(), []float32{0, 0, 0, 3, 20, 0, 0, 0, -4, 1, 0, 0, 0, 0, 0, 0, 0, 0, 4, -20}},
		"paper":   {PaperStacking(), []float32{-2, -2, -2, 1, 0, 0, 0, 0, -4, 0, 0, 0, 0, 0, 0, -2, -2, -2, 2, 0}},
	} {
		got := make([]float32, 20)
		if c.stacking.Channels(got, pairs); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}

func TestSummaryIsTheMeanOfTheChannels(t *testing.T) {
	const n = 7 * 9
	b := bench{Rand: rand.New(rand.NewPCG(3, 0))}
	var pairs []Pair
	for range 5 {
		pairs = append(pairs, NewPair(&Field{7, 9, b.floats(n, -30, 40), b.floats(n, -30, 20)}, 0.8))
	}
	onEveryPath(t, func(t *testing.T) {
		for _, stacking := range []Stacking{DefaultStacking(), PaperStacking()} {
			channels, want, got := make([]float32, 10*n), make([]float32, 3*n), b.floats(3*n, 1, 2)
			stacking.Channels(channels, pairs)
			for i := range 5 * n {
				x, y := channels[i/n*2*n+i%n], channels[i/n*2*n+n+i%n]
				want[i%n] += x / 5
				want[n+i%n] += y / 5
				want[2*n+i%n] += float32(math.Hypot(float64(x), float64(y))) / 5
			}
			if stacking.Summary(got, pairs); reference.Distance(got, want) > 1e-4 {
				t.Errorf("%+v: off by %g", stacking, reference.Distance(got, want))
			}
		}
	})
}
