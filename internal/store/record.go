package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"actionrec/video"
)

// recordFormat is the version of records and settings.
const recordFormat = 1

// readerVersion changes when some videos come to be read differently.
const readerVersion = 1

// An Origin is the video that results were made from, as it was then.
type Origin struct {
	Video     string    `json:"video"` // absolute, with links resolved
	Start     float64   `json:"start,omitempty"`
	End       float64   `json:"end,omitempty"`
	FrameRate float64   `json:"frame_rate,omitempty"`
	Region    video.Box `json:"region,omitzero"`
	Bytes     int64     `json:"bytes"`
	Modified  int64     `json:"modified_ns"`
}

// OriginOf describes a file, or the frames of a folder. With an error, only the place is set.
func OriginOf(source video.Source) (Origin, error) {
	path, err := filepath.Abs(source.Path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	// JSON holds only UTF-8, and two names must not become one.
	o := Origin{Video: escape(path), Start: source.Start, End: source.End, Region: source.Region}
	var info os.FileInfo
	if err == nil {
		info, err = os.Stat(path)
	}
	if err != nil {
		return o, fmt.Errorf("%s: %w", source.Path, errors.Unwrap(err))
	}
	if !info.IsDir() {
		o.Bytes, o.Modified = info.Size(), info.ModTime().UnixNano()
		return o, nil
	}
	o.FrameRate = source.FrameRate
	names, err := video.FrameNames(path)
	if errors.Is(err, video.ErrNotVideo) {
		err = fmt.Errorf("%s: %w", source.Path, err)
	}
	for _, name := range names {
		if frame, err := os.Stat(filepath.Join(path, name)); err == nil {
			o.Bytes, o.Modified = o.Bytes+frame.Size(), max(o.Modified, frame.ModTime().UnixNano())
		}
	}
	return o, err
}

// escape writes the bytes that are not UTF-8 as %XX.
func escape(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var b strings.Builder
	for i, r := range text {
		if r == utf8.RuneError {
			fmt.Fprintf(&b, "%%%02X", text[i])
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// A Place is what tells one video, or one stretch or region of it, from another.
type Place struct {
	Video      string
	Start, End float64
	Region     video.Box `json:",omitzero"`
}

// String is what the name of a folder is a digest of, so it must stay as it is.
func (p Place) String() string {
	text := fmt.Sprintf("{%s %v %v}", p.Video, p.Start, p.End)
	if p.Region != (video.Box{}) {
		text += p.Region.String()
	}
	return text
}

// Place returns where the origin is, whatever it held.
func (o Origin) Place() Place { return Place{o.Video, o.Start, o.End, o.Region} }

// movedTo reports whether the video has gone from here and stands, unchanged, at the other origin.
func (o Origin) movedTo(other Origin) bool {
	path := o.Video
	if o.Video = other.Video; o != other {
		return false
	}
	_, err := os.Stat(path)
	return errors.Is(err, os.ErrNotExist)
}

// A Record says what was made of one video.
type Record struct {
	Format int    `json:"format"`
	Name   string `json:"name"` // the folder of its files, below the output folder
	Origin
	Settings string `json:"settings"` // a digest of them
	// Reader is the version of the rules by which the video was read. Release 0.3.0 wrote none.
	Reader  int    `json:"reader,omitempty"`
	Label   string `json:"label,omitempty"`
	Group   string `json:"group,omitempty"`
	Samples int    `json:"samples"`
	Still   bool   `json:"still,omitempty"`
	// Box is the part of the picture that the features are of, where they follow the action.
	Box video.Box `json:"box,omitzero"`
	// Files holds each file's size. It is empty while the files are being replaced, and where there is an Error.
	Files map[string]int64 `json:"files,omitempty"`
	// Checksums holds each file's CRC-32, for the kinds that keep them.
	Checksums map[string]uint32 `json:"crc32,omitempty"`
	Error     string            `json:"error,omitempty"`
	// Strays lists files that may be there but are no part of the result.
	Strays []string `json:"doomed,omitempty"`
}
