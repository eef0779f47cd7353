package vec

import "actionrec/internal/simd"

func supported() []kernels {
	return simd.Supported(kernels{tileAVX512, largestAVX512, chiSquaredAVX512}, kernels{tileAVX2, largestAVX2, chiSquaredAVX2}, portable)
}
