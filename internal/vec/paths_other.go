//go:build !amd64

package vec

func supported() []kernels { return []kernels{portable} }
