// Package media writes pictures and videos with OpenCV, so that they match what denseflow writes.
package media

import (
	"cmp"
	"crypto/rand"
	"errors"
	"image"
	"os"
	"path/filepath"
	"slices"

	"gocv.io/x/gocv"

	"actionrec/decode"
	"actionrec/video"
)

func greyMat(picture *image.Gray) (gocv.Mat, error) {
	return gocv.NewMatFromBytes(picture.Rect.Dy(), picture.Rect.Dx(), gocv.MatTypeCV8UC1, picture.Pix)
}

// converted passes a frame, converted from RGB, to use.
func converted(frame *video.RGB, code gocv.ColorConversionCode, use func(gocv.Mat) error) error {
	decode.SetUp()
	rgb, err := gocv.NewMatFromBytes(frame.Height, frame.Width, gocv.MatTypeCV8UC3, frame.Pix)
	if err != nil {
		return err
	}
	defer rgb.Close()
	result := gocv.NewMat()
	defer result.Close()
	if err := gocv.CvtColor(rgb, &result, code); err != nil {
		return err
	}
	return use(result)
}

// Grey returns a frame's brightness.
func Grey(frame *video.RGB) (grey *image.Gray, err error) {
	err = converted(frame, gocv.ColorRGBToGray, func(m gocv.Mat) error {
		grey = &image.Gray{Pix: m.ToBytes(), Stride: frame.Width, Rect: image.Rect(0, 0, frame.Width, frame.Height)}
		return nil
	})
	return grey, err
}

// save encodes in memory, since OpenCV would not say why a write failed.
func save(path string, picture gocv.Mat) error {
	encoded, err := gocv.IMEncode(gocv.FileExt(filepath.Ext(path)), picture)
	if err != nil {
		return err
	}
	defer encoded.Close()
	return os.WriteFile(path, encoded.GetBytes(), 0o666)
}

// JPEG returns a small file, for showing.
func JPEG(frame *video.RGB) (file []byte, err error) {
	err = converted(frame, gocv.ColorRGBToBGR, func(m gocv.Mat) error {
		encoded, err := gocv.IMEncodeWithParams(gocv.JPEGFileExt, m, []int{gocv.IMWriteJpegQuality, 75})
		if err != nil {
			return err
		}
		defer encoded.Close()
		file = slices.Clone(encoded.GetBytes())
		return nil
	})
	return file, err
}

// SaveGrey writes a .jpg or a .png.
func SaveGrey(path string, picture *image.Gray) error {
	m, err := greyMat(picture)
	if err != nil {
		return err
	}
	defer m.Close()
	return save(path, m)
}

// SaveColour writes a .jpg or a .png.
func SaveColour(path string, frame *video.RGB) error {
	return converted(frame, gocv.ColorRGBToBGR, func(m gocv.Mat) error { return save(path, m) })
}

// A Film is an H.264 file that is being written.
type Film struct {
	path   string
	writer *gocv.VideoWriter
	frames int
}

var errFilm = errors.New("a video could not be written whole; is the disk full?")

// UsableRate returns the nearest frame rate that a film may have.
func UsableRate(rate float64) float64 { return min(max(rate, 1), 240) }

// NewFilm starts a video. An odd width or height loses its last pixel.
func NewFilm(path string, size image.Point, rate float64) (*Film, error) {
	decode.SetUp()
	// OpenCV chooses the container by the name, and might take the user's for a URL or a pattern.
	alias := filepath.Join(os.TempDir(), "actionrec-"+rand.Text()+".mp4")
	target, err := filepath.Abs(path)
	if err = cmp.Or(err, os.Symlink(target, alias)); err != nil {
		return nil, err
	}
	defer os.RemoveAll(alias)
	writer, err := gocv.VideoWriterFileWithAPI("file:"+alias, gocv.VideoCaptureFFmpeg, "avc1", rate, size.X, size.Y, true)
	if err != nil {
		return nil, err
	}
	if !writer.IsOpened() {
		return nil, cmp.Or(writer.Close(), errFilm)
	}
	return &Film{path: path, writer: writer}, nil
}

// Add writes a frame.
func (f *Film) Add(frame *video.RGB) error {
	f.frames++
	return converted(frame, gocv.ColorRGBToBGR, f.writer.Write)
}

// Close finishes the file. OpenCV hides failed writes, so it counts the frames that the file then holds.
func (f *Film) Close() error {
	closeErr := f.writer.Close()
	capture, err := gocv.VideoCaptureFileWithAPI("file:"+f.path, gocv.VideoCaptureFFmpeg)
	whole := err == nil && int(capture.Get(gocv.VideoCaptureFrameCount)) == f.frames
	if capture.Close(); closeErr != nil || !whole {
		return errFilm
	}
	return nil
}
