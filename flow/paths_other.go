//go:build !amd64

package flow

func supported() []*kernels { return []*kernels{portable} }
