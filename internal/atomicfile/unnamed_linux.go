package atomicfile

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

func openUnnamed(dir string) (*os.File, error) {
	file, err := os.OpenFile(dir, os.O_RDWR|unix.O_TMPFILE, 0o666)
	if errors.Is(err, unix.EISDIR) { // how kernels before 3.11 say it
		return nil, errors.ErrUnsupported
	}
	return file, err
}

// OpenPath returns a path by which a library can open the draft.
func (d *Draft) OpenPath() string { return descriptorPath(d.File) }

func descriptorPath(file *os.File) string { return fmt.Sprint("/proc/self/fd/", file.Fd()) }

func link(file *os.File, name string) error {
	return os.NewSyscallError("link", unix.Linkat(unix.AT_FDCWD, descriptorPath(file), unix.AT_FDCWD, name, unix.AT_SYMLINK_FOLLOW))
}
