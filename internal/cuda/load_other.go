//go:build !(linux && amd64)

package cuda

import "errors"

func loadDriver() error { return errors.New("it needs x86-64 Linux") }

func (result) text() string { return "" }
