// Package simd says which vector kernels this CPU runs.
package simd

import "golang.org/x/sys/cpu"

// Supported lists the paths that this CPU runs, widest first. Go's own switches narrow it:
// GODEBUG=cpu.avx512f=off for AVX2, and cpu.avx2=off for the portable one.
func Supported[T any](avx512, avx2, portable T) []T {
	switch x86 := cpu.X86; {
	case !x86.HasAVX2 || !x86.HasFMA:
		return []T{portable}
	case !x86.HasAVX512F || !x86.HasAVX512DQ || !x86.HasAVX512VL:
		return []T{avx2, portable}
	}
	return []T{avx512, avx2, portable}
}
