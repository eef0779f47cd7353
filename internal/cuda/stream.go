package cuda

import (
	"cmp"
	"runtime"
	"unsafe"
)

// An Address is a place in the device's memory.
type Address uint64

// A Stream runs copies and kernels in order, while its caller goes on. After an error it does nothing,
// until [Stream.Wait] has returned that error. Call its methods, one at a time, inside [Device.Use].
type Stream struct {
	// Memory is a block on the device, and Shared is host memory that copies to and from its start.
	Memory Address
	Shared []byte

	size          int
	stream, event uintptr
	failure       result
}

// Reserve starts the stream if need be, and grows its memory to at least these sizes. The content may be lost.
func (s *Stream) Reserve(size, shared int) error {
	const nonBlocking, sleepingWithoutTiming = 1, 3
	if size <= s.size && shared <= len(s.Shared) {
		return nil
	}
	size, shared = max(size, s.size), max(shared, len(s.Shared))
	s.Close()
	var pinned *byte
	s.do(func() result { return driver.CreateStream(&s.stream, nonBlocking) })
	s.do(func() result { return driver.CreateEvent(&s.event, sleepingWithoutTiming) })
	s.do(func() result { return driver.Allocate(&s.Memory, size) })
	s.do(func() result { return driver.AllocatePinned(&pinned, shared) })
	if err := s.failure.err(); err != nil {
		s.Close()
		return err
	}
	s.size, s.Shared = size, unsafe.Slice(pinned, shared)
	return nil
}

// Close frees all that the stream holds. It may then be reserved again.
func (s *Stream) Close() {
	if s.Shared != nil {
		driver.FreePinned(&s.Shared[0])
	}
	if s.Memory != 0 {
		driver.Free(s.Memory)
	}
	if s.event != 0 {
		driver.DestroyEvent(s.event)
	}
	if s.stream != 0 {
		driver.DestroyStream(s.stream)
	}
	*s = Stream{}
}

func (s *Stream) do(call func() result) {
	if s.failure == 0 {
		s.failure = call()
	}
}

// Upload copies Shared[from:to] to the same place in Memory.
func (s *Stream) Upload(from, to int) {
	s.do(func() result { return driver.Upload(s.Memory+Address(from), &s.Shared[from], to-from, s.stream) })
}

// Download is the reverse of [Stream.Upload].
func (s *Stream) Download(from, to int) {
	s.do(func() result { return driver.Download(&s.Shared[from], s.Memory+Address(from), to-from, s.stream) })
}

// Launch runs a kernel whose one argument is a struct.
func Launch[A any](s *Stream, k Kernel, grid, block [3]int, argument *A) {
	var pinner runtime.Pinner
	defer pinner.Unpin()
	pinner.Pin(argument)
	arguments := unsafe.Pointer(argument)
	s.do(func() result {
		return driver.Launch(k, grid[0], grid[1], grid[2], block[0], block[1], block[2], 0, s.stream, &arguments, 0)
	})
}

// Wait sleeps until all is done, and returns the first error.
func (s *Stream) Wait() error {
	failure := cmp.Or(s.failure, driver.RecordEvent(s.event, s.stream), driver.WaitForEvent(s.event))
	s.failure = 0
	return failure.err()
}
