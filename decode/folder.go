package decode

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"

	"actionrec/video"

	"gocv.io/x/gocv"
)

// A folder holds a video's frames as pictures.
type folder struct {
	dir   string
	names []string
	size  image.Point
}

func (v *Video) openFolder() error {
	names, err := video.FrameNames(v.source.Path)
	if err != nil {
		return err
	}
	if len(names) < 2 {
		return fmt.Errorf("%w: it is a folder with fewer than two frames", video.ErrNotVideo)
	}
	v.folder = &folder{dir: v.source.Path, names: names}
	first := gocv.NewMat()
	defer first.Close()
	if err := v.folder.read(0, &first); err != nil {
		return err
	}
	v.interval = 1 / cmp.Or(v.source.FrameRate, 25)
	v.span = float64(len(names)-1) * v.interval
	return v.setShape(float64(first.Cols()), float64(first.Rows()), 1)
}

func (f *folder) read(i int, dst *gocv.Mat) error {
	data, err := os.ReadFile(filepath.Join(f.dir, f.names[i]))
	if err != nil {
		return fmt.Errorf("frame %s: %w", f.names[i], errors.Unwrap(err))
	}
	// Decoding into dst would leave the last frame there on failure.
	picture, err := gocv.IMDecode(data, gocv.IMReadColor)
	if err == nil {
		dst.Close()
		*dst = picture
	}
	if err != nil || dst.Empty() {
		return fmt.Errorf("%w: frame %s cannot be decoded", video.ErrDamaged, f.names[i])
	}
	size := image.Pt(dst.Cols(), dst.Rows())
	if f.size = cmp.Or(f.size, size); size != f.size {
		return fmt.Errorf("%w: frame %s is %dx%d, and the first is %dx%d", video.ErrNotVideo, f.names[i], size.X, size.Y, f.size.X, f.size.Y)
	}
	return nil
}
