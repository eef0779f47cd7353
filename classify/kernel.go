package classify

import (
	"math"
	"slices"

	"actionrec/internal/parallel"
	"actionrec/internal/vec"
)

// A Kernel says how alike two of a stream's descriptors are. The zero value is linear.
type Kernel struct {
	Kind KernelKind
	// Parts is the number of equal parts of a descriptor, each with its own mean distance. Zero means one.
	Parts int
}

// A KernelKind is a kernel's formula. The others than linear are exp(−d/mean d), with the mean over training pairs.
type KernelKind string

// The kinds.
const (
	Linear     KernelKind = ""
	RBF        KernelKind = "rbf"         // d is the squared distance
	ChiSquared KernelKind = "chi-squared" // d is Σ (x−y)²/(x+y), for descriptors with no negative value
)

func (k Kernel) takes(length int) bool {
	return (k.Kind == Linear || k.Kind == RBF || k.Kind == ChiSquared) && length > 0 && k.Parts >= 0 && length%max(k.Parts, 1) == 0
}

// A Support is what a kernel that is not linear keeps of the training set.
type Support struct {
	Kernel
	Points vec.Rows
	Rates  []float32 // for each part, what its distance is multiplied by
}

func (s *Support) part(descriptor []float32, part int) []float32 {
	length := len(descriptor) / len(s.Rates)
	return descriptor[part*length:][:length]
}

// row returns the kernel between a descriptor and each point.
func (s *Support) row(descriptor []float32) []float32 {
	row, difference := make([]float32, len(s.Points)), make([]float32, len(descriptor)/len(s.Rates))
	for i, point := range s.Points {
		for part, rate := range s.Rates {
			if x, y := s.part(descriptor, part), s.part(point, part); s.Kind == ChiSquared {
				row[i] += rate * vec.ChiSquared(x, y)
			} else {
				copy(difference, x)
				vec.Add(difference, -1, y)
				row[i] += rate * vec.Dot(difference, difference)
			}
		}
	}
	decay(row)
	return row
}

func decay(distances []float32) {
	for i, d := range distances {
		distances[i] = float32(math.Exp(-float64(d)))
	}
}

// distances returns one part's, between all the points.
func (s *Support) distances(part, threads int) [][]float32 {
	var points [][]float32
	for _, point := range s.Points {
		points = append(points, s.part(point, part))
	}
	if s.Kind == RBF {
		d := vec.Gram(points, vec.ExactMean(points), threads)
		squares := diagonal(d)
		for i, row := range d {
			for j := range row {
				row[j] = max(squares[i]+squares[j]-2*row[j], 0)
			}
		}
		return d
	}
	// A band of rows stays in cache while the other points stream past it.
	const band = 16
	d := vec.Matrix(len(points), len(points))
	parallel.For((len(points)+band-1)/band, threads, func(b int) {
		for j := b * band; j < len(points); j++ {
			for i := b * band; i < min((b+1)*band, j); i++ {
				d[i][j] = vec.ChiSquared(points[i], points[j])
				d[j][i] = d[i][j]
			}
		}
	})
	return d
}

func diagonal(m [][]float32) []float32 {
	d := make([]float32, len(m))
	for i, row := range m {
		d[i] = row[i]
	}
	return d
}

func average(values []float32) float32 {
	var sum float64
	for _, value := range values {
		sum += float64(value)
	}
	return float32(sum / float64(len(values)))
}

// A kernel is one stream's Gram matrix, centred and scaled to a mean diagonal of 1, so that no stream outweighs
// another by the size of its features. A score is linear in the descriptor or, with a support, in its row.
type kernel struct {
	descriptors [][]float32
	support     *Support
	mean        []float32 // of the descriptors, or of their rows
	factor      float32   // squared, it scales the centred matrix
	gram        [][]float32
	novelty     float32 // how much of a sample no other group shares
}

// flat is the spread below which a stream is the same for every sample, as far as 32 bits can tell.
const flat = 1e-30

func newKernel(descriptors [][]float32, kind Kernel, groups []string, threads int) *kernel {
	k := &kernel{descriptors: descriptors}
	if kind.Kind == Linear {
		k.mean = vec.ExactMean(descriptors)
		k.gram = vec.Gram(descriptors, k.mean, threads)
	} else {
		k.support = &Support{kind, descriptors, make([]float32, max(kind.Parts, 1))}
		k.fillNonLinear(threads)
	}
	if spread := average(diagonal(k.gram)); spread > flat {
		k.factor = float32(1 / math.Sqrt(float64(spread)))
	}
	for _, row := range k.gram {
		vec.Scale(row, k.factor*k.factor)
	}
	k.novelty = noveltyOf(k.gram, oneOfEachGroup(groups))
	return k
}

func (k *kernel) fillNonLinear(threads int) {
	s, n := k.support, len(k.descriptors)
	k.gram = vec.Matrix(n, n)
	for part := range s.Rates {
		distances := s.distances(part, threads)
		if mean := average(vec.Mean(distances)); mean > flat {
			s.Rates[part] = 1 / (mean * float32(len(s.Rates)))
		}
		for i, row := range k.gram {
			vec.Add(row, s.Rates[part], distances[i])
		}
	}
	parallel.For(n, threads, func(i int) { decay(k.gram[i]) })
	for _, row := range k.gram {
		k.mean = append(k.mean, average(row))
	}
	whole := average(k.mean)
	for i, row := range k.gram {
		for j := range row {
			row[j] += whole - k.mean[i] - k.mean[j]
		}
	}
}

// combine writes the weighted sum of the kernels to q, plus the 1 that gives the SVM its bias.
func combine(q [][]float32, kernels []*kernel, weights []float64) {
	for i, row := range q {
		for j := range row {
			row[j] = 1
		}
		for stream, k := range kernels {
			vec.Add(row, float32(weights[stream]), k.gram[i])
		}
	}
}

// planes returns the stream's part of each row of coefficients, as a function of the descriptor, or its row, less the mean.
func (k *kernel) planes(coefficients [][]float32, weight float64, threads int) (planes [][]float32) {
	if k.support == nil {
		planes = vec.Combine(coefficients, k.descriptors, k.mean, threads)
	}
	for _, row := range coefficients[len(planes):] {
		plane, mean := slices.Clone(row), average(row)
		for i := range plane {
			plane[i] -= mean
		}
		planes = append(planes, plane)
	}
	for _, plane := range planes {
		vec.Scale(plane, float32(weight)*k.factor*k.factor)
	}
	return planes
}
