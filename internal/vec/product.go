package vec

import (
	"slices"

	"actionrec/internal/parallel"
)

// Matrix returns rows of zeros that share one array.
func Matrix(rows, columns int) [][]float32 {
	values, m := make([]float32, rows*columns), make([][]float32, rows)
	for i := range m {
		m[i] = values[i*columns : (i+1)*columns : (i+1)*columns]
	}
	return m
}

// HasShape reports whether m has that many rows, all of that length.
func HasShape[Row ~[]T, T any](m []Row, rows, columns int) bool {
	return len(m) == rows && !slices.ContainsFunc(m, func(row Row) bool { return len(row) != columns })
}

// Transpose returns the columns of one or more rows.
func Transpose(rows [][]float32) [][]float32 {
	columns := Matrix(len(rows[0]), len(rows))
	for i, row := range rows {
		for j, value := range row {
			columns[j][i] = value
		}
	}
	return columns
}

// Packed is a set of vectors laid out for taking many inner products at once,
// with wider vectors than gonum has.
type Packed struct {
	count  int
	panels [][]float32 // value d of vector j is panels[j/tileColumns][d*tileColumns+j%tileColumns]
}

// Pack copies one or more vectors of one length.
func Pack(vectors [][]float32) *Packed {
	p := &Packed{len(vectors), Matrix((len(vectors)+tileColumns-1)/tileColumns, len(vectors[0])*tileColumns)}
	for j, vector := range vectors {
		panel := p.panels[j/tileColumns][j%tileColumns:]
		for d, value := range vector {
			panel[d*tileColumns] = value
		}
	}
	return p
}

// Products sets dst[i][j] to the inner product of x[i] and vector j. Rows of x may be longer than the vectors.
func (p *Packed) Products(dst, x [][]float32) {
	for _, row := range dst[:len(x)] {
		clear(row[:p.count])
	}
	p.addProducts(dst, x, 0)
}

// addProducts starts at the given column of dst.
func (p *Packed) addProducts(dst, x [][]float32, column int) {
	var in, out [tileRows][]float32
	var spare [tileRows][tileColumns]float32 // for a tile that overhangs dst
	for n, panel := range p.panels {
		start, width := column+n*tileColumns, min(p.count-n*tileColumns, tileColumns)
		for first := 0; first < len(x); first += tileRows {
			for r := range tileRows {
				in[r], out[r] = x[min(first+r, len(x)-1)][:len(panel)/tileColumns], spare[r][:]
				if first+r < len(x) && width == tileColumns {
					out[r] = dst[first+r][start:][:tileColumns]
				} else if first+r < len(x) {
					copy(out[r], dst[first+r][start:][:width])
				}
			}
			chosen.tile(&out, &in, panel)
			for r := 0; width < tileColumns && r < min(tileRows, len(x)-first); r++ {
				copy(dst[first+r][start:], out[r][:width])
			}
		}
	}
}

// stretch is how many values of each vector are multiplied at once, so that a panel stays in cache.
const stretch = 1024

// stretches calls use with each stretch of the vectors, less that of a centre, which may be nil.
func stretches(vectors [][]float32, centre []float32, use func(part [][]float32)) {
	length := len(vectors[0])
	part := Matrix(len(vectors), min(length, stretch))
	for start := 0; start < length; start += stretch {
		for i, vector := range vectors {
			if part[i] = part[i][:copy(part[i], vector[start:])]; centre != nil {
				Add(part[i], -1, centre[start:])
			}
		}
		use(part)
	}
}

// Gram returns the inner products of one or more vectors, each less a centre, which may be nil.
func Gram(vectors [][]float32, centre []float32, threads int) [][]float32 {
	n := len(vectors)
	gram := Matrix(n, n)
	panels := (n + tileColumns - 1) / tileColumns
	stretches(vectors, centre, func(part [][]float32) {
		parallel.For(panels, threads, func(panel int) {
			first := panel * tileColumns
			Pack(part[first:min(first+tileColumns, n)]).addProducts(gram[first:], part[first:], first)
		})
	})
	parallel.For(panels, threads, func(panel int) {
		for i := panel * tileColumns; i < n; i++ {
			for j := panel * tileColumns; j < min((panel+1)*tileColumns, i); j++ {
				gram[j][i] = gram[i][j]
			}
		}
	})
	return gram
}

// Combine returns, for each row of weights, the weighted sum of one or more vectors, each less a centre, which may be nil.
func Combine(weights, vectors [][]float32, centre []float32, threads int) [][]float32 {
	sums := Matrix(len(weights), len(vectors[0]))
	parallel.For((len(vectors[0])+tileColumns-1)/tileColumns, threads, func(panel int) {
		start := panel * tileColumns
		// Rows of the vectors are a panel's rows as they stand.
		p := Packed{min(len(vectors[0])-start, tileColumns), Matrix(1, len(vectors)*tileColumns)}
		for i, vector := range vectors {
			row := p.panels[0][i*tileColumns:][:p.count]
			if copy(row, vector[start:]); centre != nil {
				Add(row, -1, centre[start:])
			}
		}
		p.addProducts(sums, weights, start)
	})
	return sums
}

// Largest returns the place of the first of the largest values in x, which is not empty.
func Largest(x []float32) int {
	const block = 8 * lanes
	best, most := 0, x[0]
	for start := 0; start < len(x); start += block {
		part := x[start:min(start+block, len(x))]
		whole := len(part) &^ (lanes - 1)
		if found := largest(part[whole:], chosen.largest(part[:whole], most)); found > most {
			best, most = start, found
		}
	}
	return best + max(slices.Index(x[best:], most), 0)
}

// ChiSquared returns Σ (x−y)² / (x+y) of two vectors with no negative value.
func ChiSquared(x, y []float32) float32 {
	whole := len(x) &^ (lanes - 1)
	return chosen.chiSquared(x[:whole], y[:whole]) + chiSquared(x[whole:], y[whole:])
}
