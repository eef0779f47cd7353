package vec

//go:generate go run -C ../asmgen . -out ../vec/kernels_amd64.s -stubs ../vec/stubs_amd64.go -pkg vec

// kernels are the inner loops of one vector path. The portable functions below
// define them, and the assembly is their twin, for lengths that are multiples of lanes.
type kernels struct {
	dot        func(x, y []float32) float32
	add        func(dst []float32, weight float32, x []float32)
	tile       func(dst, x *[tileRows][]float32, panel []float32)
	largest    func(x []float32, floor float32) float32
	chiSquared func(x, y []float32) float32
}

var (
	portable = kernels{dot, add, tile, largest, chiSquared}
	chosen   = supported()[0]
)

const (
	lanes       = 16
	strip       = 4 * lanes // dot and add need a multiple of this
	tileRows    = 6
	tileColumns = 64
)

func dot(x, y []float32) float32 { return blas.Sdot(len(x), x, 1, y, 1) }

func add(dst []float32, weight float32, x []float32) { blas.Saxpy(len(dst), weight, x, 1, dst, 1) }

// tile adds to dst the product of x and a panel, whose rows are tileColumns long.
func tile(dst, x *[tileRows][]float32, panel []float32) {
	for r, out := range dst {
		var sums [tileColumns]float32
		for d, value := range x[r][:len(panel)/tileColumns] {
			add(sums[:], value, panel[d*tileColumns:])
		}
		add(out[:tileColumns], 1, sums[:])
	}
}

func largest(x []float32, floor float32) float32 {
	for _, value := range x {
		floor = max(floor, value)
	}
	return floor
}

func chiSquared(x, y []float32) (sum float32) {
	const tiny = 1e-12
	for i := range x {
		sum += (x[i] - y[i]) * (x[i] - y[i]) / (x[i] + y[i] + tiny)
	}
	return sum
}
