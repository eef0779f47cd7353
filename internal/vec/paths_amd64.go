package vec

import "actionrec/internal/simd"

func supported() []kernels {
	return simd.Supported(
		kernels{dotAVX512, addAVX512, tileAVX512, largestAVX512, chiSquaredAVX512},
		kernels{dotAVX2, addAVX2, tileAVX2, largestAVX2, chiSquaredAVX2},
		portable)
}
