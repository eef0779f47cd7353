package classify

import (
	"math"
	"slices"

	"actionrec/internal/parallel"
	"actionrec/internal/vec"
)

// An embedding turns a graph-embedded SVM into a plain one. With scatters Sᵢ and Sₚ of the two
// graphs, that SVM's regulariser is wᵀAw in place of wᵀw, where
//
//	P = I + μSₚ,   A = I + λ P^(−½) Sᵢ P^(−½)
//
// which is a plain SVM on the features A^(−½)x. For any kernel G, the features are the rows of a pivoted
// Cholesky factor, G ≈ FFᵀ. Where F is cut short, what it misses keeps the plain regulariser:
//
//	G̃ = (G − FFᵀ) + F A⁻¹ Fᵀ
type embedding struct {
	factor [][]float32 // F
	pivots []int
	rest   float32 // 1 where F is cut short, else 0

	// Of the last deformation.
	change [][]float32 // A⁻¹ − rest·I
	scale  float32     // gives G̃ a mean diagonal of 1
}

const mostPivots = 1024

// newEmbedding factors G, which is q less 1.
func newEmbedding(q [][]float32, threads int) *embedding {
	const negligible, rowsAtOnce = 1e-5, 512
	n := len(q)
	e := &embedding{factor: vec.Matrix(n, min(n, mostPivots))}
	residuals := diagonal(q)
	for i := range residuals {
		residuals[i]--
	}
	for column := 0; slices.Max(residuals) > negligible; column++ {
		if column == len(e.factor[0]) {
			e.rest = 1
			break
		}
		pivot := vec.Largest(residuals)
		root := float32(math.Sqrt(float64(residuals[pivot])))
		parallel.For((n+rowsAtOnce-1)/rowsAtOnce, threads, func(part int) {
			for i := part * rowsAtOnce; i < min((part+1)*rowsAtOnce, n); i++ {
				value := (q[pivot][i] - 1 - vec.Dot(e.factor[i][:column], e.factor[pivot])) / root
				e.factor[i][column] = value
				residuals[i] -= value * value
			}
		})
		e.pivots, residuals[pivot], e.factor[pivot][column] = append(e.pivots, pivot), 0, root
	}
	for i, row := range e.factor {
		e.factor[i] = row[:len(e.pivots)]
	}
	return e
}

// deform replaces G + 1 in q by G̃ + 1, for graphs on the samples whose label is not negative.
func (e *embedding) deform(q [][]float32, g Graph, labels []int, threads int) {
	var members []int
	var features [][]float32
	set, squares := geometry{threads: threads}, diagonal(q)
	for i, label := range labels {
		if label >= 0 {
			members, features, set.labels = append(members, i), append(features, e.factor[i]), append(set.labels, label)
		}
	}
	set.distance = func(a, b int) float32 {
		return max(squares[members[a]]+squares[members[b]]-2*q[members[a]][members[b]], 0)
	}
	intrinsic, penalty := g.graphs(set)
	s := scatter(features, intrinsic, threads)
	if penalty != nil && g.Mu > 0 {
		root := inverseRoot(affine(scatter(features, penalty, threads), float32(g.Mu), 1), threads)
		s = vec.Combine(vec.Combine(root, s, nil, threads), root, nil, threads)
	}
	e.change = affine(vec.Gram(inverseRoot(affine(s, float32(g.Lambda), 1), threads), nil, threads), 1, -e.rest)

	changed, diagonal := vec.Combine(e.factor, e.change, nil, threads), float32(0)
	for _, i := range members {
		diagonal += (e.rest*(squares[i]-1) + vec.Dot(changed[i], e.factor[i])) / float32(len(members))
	}
	e.scale = 1 / max(diagonal, 1e-12)
	packed := vec.Pack(e.factor)
	inBands(len(q), len(q), threads, func(first int, products [][]float32) {
		packed.Products(products, changed[first:][:len(products)])
		for i, row := range products {
			for j, old := range q[first+i] {
				q[first+i][j] = (e.rest*(old-1)+row[j])*e.scale + 1
			}
		}
	})
}

// inBands gives work a band of zeros for each stretch of the rows of a matrix that is never held whole.
func inBands(rows, columns, threads int, work func(first int, band [][]float32)) {
	const height = 96
	parallel.For((rows+height-1)/height, threads, func(band int) {
		work(band*height, vec.Matrix(min(height, rows-band*height), columns))
	})
}

// scatter returns FᵀLF for the graph's Laplacian L, times tr S / tr S², so that no weight depends on the data's scale.
func scatter(features [][]float32, graph edges, threads int) [][]float32 {
	n, columns := len(features), vec.Transpose(features)
	smoothed, packed := vec.Matrix(n, len(columns)), vec.Pack(columns)
	inBands(n, n, threads, func(first int, laplacian [][]float32) {
		for i, row := range laplacian {
			graph(row, first+i)
			vec.Scale(row, -1)
			row[first+i] -= average(row) * float32(n)
		}
		packed.Products(smoothed[first:], laplacian)
	})
	s := vec.Combine(columns, smoothed, nil, threads)
	var trace, squares float32
	for i, row := range s {
		trace, squares = trace+row[i], squares+vec.Dot(row, row)
	}
	// A scatter of nothing but rounding error stays as good as zero.
	if trace < 1e-5 {
		return affine(s, 0, 0)
	}
	return affine(s, trace/squares, 0)
}

// affine replaces a square matrix by factor·m + shift·I.
func affine(m [][]float32, factor, shift float32) [][]float32 {
	for i, row := range m {
		vec.Scale(row, factor)
		row[i] += shift
	}
	return m
}

// inverseRoot returns m^(−½) of a matrix whose eigenvalues are at least 1, which it overwrites. The coupled
// Newton–Schulz iteration is all matrix products, and takes a fraction of an eigendecomposition's time.
func inverseRoot(m [][]float32, threads int) [][]float32 {
	var squares float32
	for _, row := range affine(m, 1, -1) {
		squares += vec.Dot(row, row)
	}
	// The eigenvalues of y·z start between least and 1, and all rise to 1.
	least := 1 / (1 + math.Sqrt(float64(squares)))
	y, z := affine(m, float32(least), float32(least)), affine(vec.Matrix(len(m), len(m)), 0, 1)
	scale := float32(math.Sqrt(least))
	for ; least < 1-1e-6; least *= (3 - least) * (3 - least) / 4 {
		step := affine(vec.Combine(z, y, nil, threads), -0.5, 1.5)
		y, z = vec.Combine(y, step, nil, threads), vec.Combine(step, z, nil, threads)
	}
	return affine(z, scale, 0)
}

// restore replaces each row of coefficients of G̃ by the coefficients of G that give the same scores.
func (e *embedding) restore(betas [][]float32, threads int) {
	planes := vec.Combine(vec.Combine(betas, e.factor, nil, threads), e.change, nil, threads)
	parallel.For(len(betas), threads, func(output int) {
		beta, plane := betas[output], planes[output]
		vec.Scale(beta, e.rest*e.scale)
		// The pivots' rows of F are a lower triangle, so back-substitution writes the plane as a sum of them.
		for column, pivot := range slices.Backward(e.pivots) {
			weight := plane[column] / e.factor[pivot][column]
			vec.Add(plane[:column], -weight, e.factor[pivot])
			beta[pivot] += weight * e.scale
		}
	})
}
