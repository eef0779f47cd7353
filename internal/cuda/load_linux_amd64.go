package cuda

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func loadDriver() error {
	library, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW)
	if err != nil {
		return errors.New("no NVIDIA driver is installed (libcuda.so.1 does not load)")
	}
	for field, function := range reflect.ValueOf(&driver).Elem().Fields() {
		symbol, err := purego.Dlsym(library, field.Tag.Get("symbol"))
		if err != nil {
			return fmt.Errorf("the NVIDIA driver is too old: %w", err)
		}
		purego.RegisterFunc(function.Addr().Interface(), symbol)
	}
	return nil
}

func (r result) text() string {
	var text *byte
	driver.ErrorString(r, &text) // leaves nil for an unknown error
	return unix.BytePtrToString(text)
}
