// Package cuda runs kernels on the first visible NVIDIA GPU. It finds the driver at run time, and so builds without cgo or a toolkit.
package cuda

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"actionrec/internal/batch"
)

// ErrUnavailable is wrapped, with the reason, by the error of whatever asks for a GPU that cannot be used.
var ErrUnavailable = errors.New("CUDA is unavailable")

// A result is the driver's CUresult.
type result int32

const (
	outOfMemory    result = 2
	stubLibrary    result = 34
	noDevice       result = 100
	unsupportedPTX result = 222
)

// driver holds the functions of libcuda, under the names in its tags.
var driver struct {
	Init           func(flags uint32) result                                     `symbol:"cuInit"`
	ErrorString    func(result, **byte) result                                   `symbol:"cuGetErrorString"`
	Device         func(device *int32, ordinal int32) result                     `symbol:"cuDeviceGet"`
	DeviceName     func(name *byte, length, device int32) result                 `symbol:"cuDeviceGetName"`
	RetainContext  func(context *uintptr, device int32) result                   `symbol:"cuDevicePrimaryCtxRetain"`
	SetContext     func(context uintptr) result                                  `symbol:"cuCtxSetCurrent"`
	LoadModule     func(module *uintptr, ptx string) result                      `symbol:"cuModuleLoadData"`
	Function       func(function *Kernel, module uintptr, name string) result    `symbol:"cuModuleGetFunction"`
	Allocate       func(address *Address, size int) result                       `symbol:"cuMemAlloc_v2"`
	Free           func(Address) result                                          `symbol:"cuMemFree_v2"`
	AllocatePinned func(memory **byte, size int) result                          `symbol:"cuMemAllocHost_v2"`
	FreePinned     func(*byte) result                                            `symbol:"cuMemFreeHost"`
	Upload         func(to Address, from *byte, size int, stream uintptr) result `symbol:"cuMemcpyHtoDAsync_v2"`
	Download       func(to *byte, from Address, size int, stream uintptr) result `symbol:"cuMemcpyDtoHAsync_v2"`
	CreateStream   func(stream *uintptr, flags uint32) result                    `symbol:"cuStreamCreate"`
	DestroyStream  func(uintptr) result                                          `symbol:"cuStreamDestroy_v2"`
	CreateEvent    func(event *uintptr, flags uint32) result                     `symbol:"cuEventCreate"`
	DestroyEvent   func(uintptr) result                                          `symbol:"cuEventDestroy_v2"`
	RecordEvent    func(event, stream uintptr) result                            `symbol:"cuEventRecord"`
	WaitForEvent   func(uintptr) result                                          `symbol:"cuEventSynchronize"`
	Launch         launchFunction                                                `symbol:"cuLaunchKernel"`
}

type launchFunction = func(k Kernel, gridX, gridY, gridZ, blockX, blockY, blockZ, sharedBytes int, stream uintptr, arguments *unsafe.Pointer, extra uintptr) result

func (r result) err() error {
	switch r {
	case 0:
		return nil
	case outOfMemory:
		return batch.ErrOutOfMemory
	case stubLibrary:
		return errors.New("libcuda.so.1 is the toolkit's stub, and not a driver")
	case noDevice:
		return errors.New("the driver shows no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES")
	case unsupportedPTX:
		return errors.New("the NVIDIA driver is too old: it must be 530 or later")
	}
	return fmt.Errorf("CUDA error %d: %s", r, r.text())
}

// A Device is a GPU, with the context that ONNX Runtime uses too.
type Device struct {
	Name    string
	context uintptr
}

// Open returns the first visible GPU. It stays open for the life of the process.
func Open() (*Device, error) { return open() }

var open = sync.OnceValues(func() (*Device, error) {
	d, name := &Device{}, make([]byte, 256)
	var device int32
	err := loadDriver()
	for _, step := range []func() result{
		func() result { return driver.Init(0) },
		func() result { return driver.Device(&device, 0) },
		func() result { return driver.DeviceName(&name[0], int32(len(name)), device) },
		func() result { return driver.RetainContext(&d.context, device) },
	} {
		if err == nil {
			err = step().err()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	d.Name = strings.TrimRight(string(name), "\x00")
	return d, nil
})

// Use runs work that calls the driver, which keeps the device for each thread of the system.
func (d *Device) Use(work func() error) error {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := driver.SetContext(d.context).err(); err != nil {
		return err
	}
	return work()
}

// A Kernel is a function on the device.
type Kernel uintptr

// Load has the driver compile PTX for this device, and sets each kernel to the function of its name.
func (d *Device) Load(ptx string, kernels map[string]*Kernel) error {
	err := d.Use(func() error {
		var module uintptr
		err := driver.LoadModule(&module, ptx).err()
		for name, kernel := range kernels {
			if err == nil {
				err = driver.Function(kernel, module, name).err()
			}
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("%w: %s: %w", ErrUnavailable, d.Name, err)
	}
	return nil
}
