//go:build !amd64

package motion

func supported() []voter { return []voter{vote} }
