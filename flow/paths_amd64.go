package flow

import "actionrec/internal/simd"

var avx2 = &kernels{
	"avx2", widenAVX2, resampleAVX2, texelsAVX2, locateAVX2, bilinearAVX2, bicubicAVX2,
	lineariseAVX2, median3AVX2, median5AVX2, iterateAVX2, bracketAVX2, accumulateAVX2,
}

var avx512 = &kernels{
	"avx512", widenAVX512, resampleAVX512, texelsAVX512, locateAVX512, bilinearAVX512, bicubicAVX512,
	lineariseAVX512, median3AVX512, median5AVX512, iterateAVX512, bracketAVX512, accumulateAVX512,
}

func supported() []*kernels { return simd.Supported(avx512, avx2, portable) }

// packOrder lists, for each 8-bit mask, its set lanes first. AVX2 has no instruction that packs.
//
//nolint:unused // bracketAVX2 reads it
var packOrder = func() (table [256][8]uint8) {
	for mask := range table {
		n := 0
		for lane := range uint8(8) {
			if mask>>lane&1 == 1 {
				table[mask][n] = lane
				n++
			}
		}
	}
	return table
}()
