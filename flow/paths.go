package flow

var chosen = supported()[0]

// VectorPath names the kernels in use: "avx512", "avx2" or "portable".
func VectorPath() string { return chosen.name }
