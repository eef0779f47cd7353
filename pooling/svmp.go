package pooling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/internal/svm"
	"actionrec/internal/vec"
)

const tolerance = 1e-4

func (p *Pooler) centred(bag [][]float32) [][]float32 {
	mean, factor := p.statistics.Mean, 1/p.statistics.Scale
	all := vec.Matrix(len(bag), len(mean))
	for i, feature := range bag {
		vec.Add(all[i], factor, feature)
		vec.Add(all[i], -factor, mean)
	}
	return all
}

func (p *Pooler) cacheNegatives(negatives [][]float32) {
	n := len(negatives)
	p.negatives, p.negativeGram = p.centred(negatives), make([]float64, n*n)
	fillGram(p.negativeGram, p.negatives, n)
	// The training features are centred, at a mean squared length of 1.
	p.width = 1
	for i := range n {
		p.width += p.negativeGram[i*n+i] / float64(n)
	}
}

// fillGram writes the first rows of the Gram matrix of points, and their mirror images.
func fillGram(gram []float64, points [][]float32, rows int) {
	n := len(points)
	for i := range rows {
		for j := i; j < n; j++ {
			dot := float64(vec.Dot(points[i], points[j]))
			gram[i*n+j], gram[j*n+i] = dot, dot
		}
	}
}

// gram returns the centred positives followed by the negatives, and their inner products.
func (p *Pooler) gram(positives [][]float32) (points [][]float32, gram []float64) {
	points = slices.Concat(positives, p.negatives)
	n, first, negatives := len(points), len(positives), len(p.negatives)
	gram = make([]float64, n*n)
	fillGram(gram, points, first)
	for i := range negatives {
		copy(gram[(first+i)*n+first:], p.negativeGram[i*negatives:][:negatives])
	}
	return points, gram
}

// separate solves equation 1 of Wang, Cherian, Porikli and Gould, and returns β = αy and b:
//
//	min ½|w|² + C Σ ξᵢ,   yᵢ(wᵀxᵢ + b) ≥ 1 − ξᵢ,   ξᵢ ≥ 0
//
// where y is 1 for the positives and −1 for the negatives. The paper omits the ½, so its C₁ is 2C.
// With an Eta it is their algorithm 1: C grows until that share of the first counted positives is on the right side.
func (p *Pooler) separate(gram []float64, positives, counted int) (beta []float64, bias float64) {
	const firstC, growth = 0.01, 1.5
	n, c := positives+len(p.negatives), p.settings.C
	if p.settings.Eta > 0 {
		c = min(firstC, c)
	}
	for ; ; c = min(c*growth, p.settings.C) {
		beta, bias, _ = svm.SMO(gram, n, positives, c, tolerance)
		if c == p.settings.C {
			return beta, bias
		}
		right := 0
		for i := range counted {
			if floats.Dot(beta, gram[i*n:][:n])+bias >= 0 {
				right++
			}
		}
		if float64(right) >= p.settings.Eta*float64(counted)-1e-9 {
			return beta, bias
		}
	}
}

// hyperplane returns [w; b]. A virtual point, which may be nil, joins the positives as it is.
func (p *Pooler) hyperplane(bag [][]float32, virtual []float32) []float32 {
	positives := p.centred(bag)
	if virtual != nil {
		positives = append(positives, virtual)
	}
	points, gram := p.gram(positives)
	beta, bias := p.separate(gram, len(positives), len(bag))

	length := len(p.statistics.Mean)
	descriptor := make([]float32, length+1)
	for i, weight := range beta {
		vec.Add(descriptor[:length], float32(weight), points[i])
	}
	descriptor[length] = float32(bias)
	return descriptor
}

// mapSize is how many values the homogeneous map makes of one.
const mapSize = 3

// coefficients returns the paper's non-linear descriptor (its equation 7): the β of an SVM with the kernel
// exp(−d²/width), at unit L1 norm, through the homogeneous map of the χ² kernel (Vedaldi and Zisserman).
func (p *Pooler) coefficients(bag [][]float32) []float32 {
	bag = vec.Spread(bag, p.settings.Positives)
	points, gram := p.gram(p.centred(bag))
	n, squares := len(points), make([]float64, len(points))
	for i := range squares {
		squares[i] = gram[i*n+i]
	}
	for at, product := range gram {
		gram[at] = math.Exp((2*product - squares[at/n] - squares[at%n]) / p.width)
	}
	beta, _ := p.separate(gram, len(bag), len(bag))
	// No two videos share a frame, so only the order of size lines their positives up.
	slices.Sort(beta[:len(bag)])
	slices.Reverse(beta[:len(bag)])
	beta = slices.Insert(beta, len(bag), make([]float64, p.settings.Positives-len(bag))...)
	total, descriptor := floats.Norm(beta, 1), make([]float32, mapSize*len(beta))
	for i, value := range beta {
		if value != 0 {
			homogeneous(descriptor[mapSize*i:], value/total)
		}
	}
	return descriptor
}

// homogeneous maps x, which is not zero, so that inner products come near 2xy/(x+y), and keeps its sign.
func homogeneous(dst []float32, x float64) {
	const period = 0.65
	root := math.Copysign(math.Sqrt(math.Abs(x)*period), x)
	sin, cos := math.Sincos(period * math.Log(math.Abs(x)))
	wave := root * math.Sqrt(2/math.Cosh(math.Pi*period))
	dst[0], dst[1], dst[2] = float32(root), float32(wave*cos), float32(wave*sin)
}
