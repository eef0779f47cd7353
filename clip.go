package actionrec

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"actionrec/video"
)

// A Clip is a video file, a folder of frames or a .npy bag of features.
type Clip = video.Clip

// Clips returns a clip for each path.
func Clips(paths ...string) []Clip { return video.Clips(paths...) }

// A mark is a short digest, by which a model remembers a training clip or its group without naming it.
type mark = uint64

func markOf(parts ...any) mark {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return binary.LittleEndian.Uint64(sum[:])
}

// groupMark holds the label too, since data sets number the groups of each class alike.
func groupMark(c Clip) mark { return markOf("group", c.Label, c.Group) }

// contentMark reads a file's size and both its ends, so it survives a copy and a new name.
// It reads a folder's middle frame.
func contentMark(c Clip) mark {
	path := c.Path
	if names, _ := video.FrameNames(path); len(names) > 0 {
		path = filepath.Join(path, names[len(names)/2])
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return markOf("unreadable", c.Path)
	}
	const end = 1 << 14
	hash := sha256.New()
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		// What cannot be read here fails to decode too, and is reported then.
		_, _ = io.Copy(hash, io.MultiReader(io.NewSectionReader(file, 0, end), io.NewSectionReader(file, max(info.Size()-end, 0), end)))
	}
	return markOf("content", fmt.Sprint(info.Size()), hash.Sum(nil))
}
