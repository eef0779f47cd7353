package flow

// chosen is the widest path that this CPU runs. Go's own switches narrow it:
// GODEBUG=cpu.avx512f=off for AVX2, and cpu.avx2=off for the portable one.
var chosen = supported()[0]

// VectorPath names the kernels in use: "avx512", "avx2" or "portable".
func VectorPath() string { return chosen.name }
