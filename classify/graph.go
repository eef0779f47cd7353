package classify

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"actionrec/internal/parallel"
)

// A Graph brings the training set's geometry into the SVM (Iosifidis and Gabbouj, 2016). Its intrinsic
// edges join samples that should score alike, and its penalty edges ones that should not. The zero value is none.
type Graph struct {
	Kind       GraphKind
	Neighbours int     // for [MDA] and [KNN]
	Lambda     float64 // weight of the intrinsic graph; 0 gives the plain SVM
	Mu         float64 // weight of the penalty graph; 0 leaves it out
}

// A GraphKind is a pair of graphs.
type GraphKind string

// The kinds. With N samples, n in a class, and heat h = exp(−d² / 2·mean d²), the edges weigh:
const (
	NoGraph GraphKind = ""
	PCA     GraphKind = "pca"  // 1/N everywhere; no penalty
	LDA     GraphKind = "lda"  // 1/n within a class; penalty 1/N − 1/n within, and 1/N between
	LFDA    GraphKind = "lfda" // as LDA, times h within a class
	MDA     GraphKind = "mda"  // 1 to the nearest in the class; penalty 1 to the nearest outside it
	KNN     GraphKind = "knn"  // h to the nearest; no penalty
)

// GraphKinds lists those that are not [NoGraph].
func GraphKinds() []GraphKind { return []GraphKind{PCA, LDA, LFDA, MDA, KNN} }

// DefaultGraph returns a kind with its usual settings.
func DefaultGraph(kind GraphKind) Graph { return Graph{kind, 5, 10, 1} }

// maxGraphWeight keeps the regulariser within what 32-bit floats can invert.
const maxGraphWeight = 1e4

// Validate reports a graph that cannot be built.
func (g Graph) Validate() error {
	switch {
	case g == Graph{}:
		return nil
	case !slices.Contains(GraphKinds(), g.Kind):
		return fmt.Errorf("no graph %q: choose pca, lda, lfda, mda or knn", g.Kind)
	case g.Neighbours < 1 || !(min(g.Lambda, g.Mu) >= 0 && max(g.Lambda, g.Mu) <= maxGraphWeight):
		return errors.New("a graph needs at least one neighbour, and a lambda and a mu of 0 to 10,000")
	}
	return nil
}

// edges write the weights from one member to all of them, to a row of zeros.
type edges func(row []float32, from int)

// geometry is the members of a training set, by their places in a list of them.
type geometry struct {
	labels   []int
	distance func(a, b int) float32 // squared
	threads  int
}

// graphs returns nil for a penalty graph that the kind does not have.
func (g Graph) graphs(set geometry) (intrinsic, penalty edges) {
	n, sizes := len(set.labels), map[int]float32{}
	var spread float64
	for a, label := range set.labels {
		sizes[label]++
		for b := 0; b < n && (g.Kind == LFDA || g.Kind == KNN); b++ {
			spread += float64(set.distance(a, b)) / float64(n*n)
		}
	}
	heat := func(a, b int) float32 {
		if spread == 0 {
			return 1
		}
		return float32(math.Exp(-float64(set.distance(a, b)) / (2 * spread)))
	}
	byClass := func(within func(size float32) float32, between float32) edges {
		return func(row []float32, a int) {
			weight := within(sizes[set.labels[a]])
			for b, label := range set.labels {
				if row[b] = between; label == set.labels[a] {
					row[b] = weight * heat(a, b)
				}
			}
		}
	}
	same := func(a, b int) bool { return set.labels[a] == set.labels[b] }
	switch everywhere := 1 / float32(n); g.Kind {
	case PCA:
		return byClass(func(float32) float32 { return everywhere }, everywhere), nil
	case MDA:
		return set.nearest(g.Neighbours, same, heat), set.nearest(g.Neighbours, func(a, b int) bool { return !same(a, b) }, heat)
	case KNN:
		return set.nearest(g.Neighbours, func(int, int) bool { return true }, heat), nil
	default:
		return byClass(func(size float32) float32 { return 1 / size }, 0), byClass(func(size float32) float32 { return everywhere - 1/size }, everywhere)
	}
}

// nearest joins each member, both ways, to the k nearest others that qualify. Ties go to the earlier.
func (set geometry) nearest(k int, qualifies func(a, b int) bool, weight func(a, b int) float32) edges {
	n := len(set.labels)
	chosen := make([][]int, n)
	parallel.For(n, set.threads, func(a int) {
		var best []int
		for b := range n {
			if b == a || !qualifies(a, b) || (len(best) == k && set.distance(a, b) >= set.distance(a, best[k-1])) {
				continue
			}
			at, _ := slices.BinarySearchFunc(best, b, func(other, b int) int { return cmp.Or(cmp.Compare(set.distance(a, other), set.distance(a, b)), -1) })
			best = slices.Insert(best, at, b)
			best = best[:min(len(best), k)]
		}
		chosen[a] = best
	})
	joined := make([][]int, n)
	for a, best := range chosen {
		for _, b := range best {
			joined[a], joined[b] = append(joined[a], b), append(joined[b], a)
		}
	}
	return func(row []float32, a int) {
		for _, b := range joined[a] {
			row[b] = weight(a, b)
		}
	}
}
