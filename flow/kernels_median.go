package flow

// The median kernels read rows made by extend. They sort each column once, for all
// the windows that share it. Once a window's rows are sorted too, its median is
// the median of three values from the diagonals in the middle.

func median3(dst []float32, window, sorted *[5][]float32) {
	low, mid, high := sorted[0], sorted[1], sorted[2]
	for x := lanes - 1; x < lanes+len(dst)+1; x++ {
		low[x], mid[x], high[x] = sort3(window[0][x], window[1][x], window[2][x])
	}
	for i := range dst {
		x := lanes + i
		dst[i] = middle(max(low[x-1], low[x], low[x+1]), middle(mid[x-1], mid[x], mid[x+1]), min(high[x-1], high[x], high[x+1]))
	}
}

func median5(dst []float32, window, sorted *[5][]float32) {
	for x := lanes - 2; x < lanes+len(dst)+2; x++ {
		sorted[0][x], sorted[1][x], sorted[2][x], sorted[3][x], sorted[4][x] =
			sort5(window[0][x], window[1][x], window[2][x], window[3][x], window[4][x])
	}
	for i := range dst {
		var m [5][5]float32
		for r := range m {
			row := (*[5]float32)(sorted[r][lanes+i-2:])
			m[r][0], m[r][1], m[r][2], m[r][3], m[r][4] = sort5(row[0], row[1], row[2], row[3], row[4])
		}
		_, _, centre, _, _ := sort5(m[0][4], m[1][3], m[2][2], m[3][1], m[4][0])
		dst[i] = middle(max(m[0][3], m[1][2], m[2][1], m[3][0]), centre, min(m[1][4], m[2][3], m[3][2], m[4][1]))
	}
}

func middle(a, b, c float32) float32 { return max(min(a, b), min(max(a, b), c)) }

func sort3(a, b, c float32) (low, mid, high float32) {
	return min(a, b, c), middle(a, b, c), max(a, b, c)
}

func sort5(a, b, c, d, e float32) (_, _, _, _, _ float32) {
	a, d = min(a, d), max(a, d)
	b, e = min(b, e), max(b, e)
	a, c = min(a, c), max(a, c)
	b, d = min(b, d), max(b, d)
	a, b = min(a, b), max(a, b)
	c, e = min(c, e), max(c, e)
	b, c = min(b, c), max(b, c)
	d, e = min(d, e), max(d, e)
	return a, b, min(c, d), max(c, d), e
}
