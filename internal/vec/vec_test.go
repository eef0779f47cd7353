package vec

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"actionrec/internal/reference"
)

func randomMatrix(random *rand.Rand, rows, columns int) [][]float32 {
	m := Matrix(rows, columns)
	for _, row := range m {
		for j := range row {
			row[j] = random.Float32()
		}
	}
	return m
}

func onEveryPath(t *testing.T, test func(random *rand.Rand)) {
	defer func(k kernels) { chosen = k }(chosen)
	for _, chosen = range supported() {
		random := rand.New(rand.NewPCG(1, 0))
		for i := 0; i < 20 && !t.Failed(); i++ {
			test(random)
		}
	}
}

func TestProductsMatchDot(t *testing.T) {
	onEveryPath(t, func(random *rand.Rand) {
		length := 1 + random.IntN(70)
		x, y := randomMatrix(random, 1+random.IntN(20), length), randomMatrix(random, 1+random.IntN(140), length)
		// A spare row and column are guards.
		got := randomMatrix(random, len(x)+1, len(y)+1)
		want := Transpose(Transpose(got))
		for i := range x {
			for j := range y {
				want[i][j] = Dot(x[i], y[j])
			}
		}
		if Pack(y).Products(got, x); reference.Distance(slices.Concat(got...), slices.Concat(want...)) > 1e-4 {
			t.Errorf("%d by %d by %d", len(x), len(y), length)
		}
	})
}

func TestGramAndCombineMatchDotAndAdd(t *testing.T) {
	onEveryPath(t, func(random *rand.Rand) {
		x := randomMatrix(random, 1+random.IntN(140), 1+random.IntN(2*stretch))
		centre, weights := Mean(x), randomMatrix(random, 1+random.IntN(9), len(x))
		gram, sums := Gram(x, centre, 3), Combine(weights, x, centre, 3)
		for i := range x {
			j := random.IntN(len(x))
			if !(math.Abs(float64(gram[i][j]-Dot(Difference(x[i], centre), Difference(x[j], centre)))) < 1e-3) {
				t.Errorf("entry %d, %d of %d", i, j, len(x))
			}
			for r, sum := range sums {
				Add(sum, -weights[r][i], Difference(x[i], centre))
			}
		}
		if left := slices.Concat(sums...); reference.Distance(left, make([]float32, len(left))) > 1e-4 {
			t.Error("the sums are wrong")
		}
		if !reflect.DeepEqual(gram, Gram(x, centre, 1)) || !reflect.DeepEqual(gram, Transpose(gram)) {
			t.Error("threads change the result, or it is not symmetric")
		}
	})
}

func TestTheOtherKernelsMatchTheirTwins(t *testing.T) {
	onEveryPath(t, func(random *rand.Rand) {
		m := randomMatrix(random, 2, 1+random.IntN(400))
		x, y := m[0], m[1]
		x[0], y[0], x[random.IntN(len(x))] = 0, 0, slices.Max(x)
		if got := Largest(x); got != slices.Index(x, slices.Max(x)) {
			t.Errorf("place %d of %d", got, len(x))
		}
		if got, want := ChiSquared(x, y), chiSquared(x, y); !(math.Abs(float64(got-want)) < 1e-3) {
			t.Errorf("χ² is %g, not %g", got, want)
		}
		// The last value is a guard.
		n, want := len(x)-1, slices.Clone(x)
		add(want[:n], 0.3, y)
		if Add(x[:n], 0.3, y); reference.Distance(x, want) > 1e-6 || !(math.Abs(float64(Dot(x[:n], y)-dot(x[:n], y))) < 1e-3) {
			t.Errorf("Add or Dot is wrong for %d values", n)
		}
	})
}

func BenchmarkGram(b *testing.B) {
	x := randomMatrix(rand.New(rand.NewPCG(1, 0)), 2000, 4097)
	for b.Loop() {
		Gram(x, x[0], 1)
	}
	b.ReportMetric(2000*2000*4097*float64(b.N)/b.Elapsed().Seconds()/1e9, "GFLOP/s")
}
