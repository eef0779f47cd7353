package decode

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"math/bits"
	"slices"

	"actionrec/video"
)

const (
	// usualShortfall is the share of its declared length that a file with all its bytes may lack. Headers often count too much.
	usualShortfall = 0.05
	// leastShortfall is in seconds. A file that lacks less has lost its index, or a frame or two.
	leastShortfall = 0.3
)

// checkLength reports a file that was cut short. cut says that it has fewer bytes than its structure declares.
func (s *scan) checkLength(cut bool, size int64) error {
	declared, binding := s.declaredDuration()
	found, length := s.lengths(declared)
	switch cut = cut || s.declaredBytes() > size; {
	case !cut && (s.declaredBytes() == size || !binding || !s.fallsShortOf(declared)):
		return nil
	case length-found > leastShortfall:
		return fmt.Errorf("%w: it ends at %.1f s of the %.1f s that it declares", video.ErrTruncated, found, length)
	case declared <= 0 || s.end-s.videoEnd > max(1, s.longestGap()):
		return fmt.Errorf("%w: it has fewer bytes than it declares", video.ErrTruncated)
	}
	return nil
}

func (s *scan) longestGap() float64 { return slices.Max(append(s.gaps(), 0)) }

// fallsShortOf allows for a variable-rate recording whose last frame is held with no duration of its own.
func (s *scan) fallsShortOf(duration float64) bool {
	found, length := s.lengths(duration)
	return length-found > max(leastShortfall, usualShortfall*length, 2*s.longestGap())
}

// lengths returns the length that was found and the one that is declared. Some formats
// declare the time of the end and others the length, so it takes the shorter reading.
func (s *scan) lengths(duration float64) (found, declared float64) {
	start := 0.0
	if !math.IsInf(s.first, 0) && !s.clock.counted {
		start = s.unit().seconds(s.first)
	}
	if start > 0 && duration > start {
		duration -= start
	}
	return s.end - start, duration
}

// lacksBytes reports an MP4, AVI, Matroska or ASF file whose outermost pieces say that it goes on past its end.
func lacksBytes(file io.ReaderAt, size int64) bool {
	const mostPieces = 1 << 16
	var pieceSize func(head []byte) uint64
	for at, pieces := int64(0), 0; at < size && pieces < mostPieces; pieces++ {
		head := make([]byte, 24)
		if n, _ := file.ReadAt(head, at); n < 8 {
			break
		}
		if at == 0 {
			switch {
			case string(head[:4]) == "RIFF":
				pieceSize = riffSize
			case string(head[:4]) == ebmlHeader:
				pieceSize = matroskaSize
			case string(head[:4]) == asfHeader:
				pieceSize = asfSize
			default:
				pieceSize = boxSize
			}
		}
		length := pieceSize(head)
		if length == 0 {
			break
		}
		if length > uint64(size-at) {
			return true
		}
		at += int64(length)
	}
	return false
}

// The functions below return the size of the piece that starts with head, or 0 if it is not known.

func riffSize(head []byte) uint64 {
	size := binary.LittleEndian.Uint32(head[4:])
	if string(head[:4]) != "RIFF" || size == math.MaxUint32 {
		return 0
	}
	return 8 + uint64(size)
}

func boxSize(head []byte) uint64 {
	if !slices.Contains([]string{"ftyp", "moov", "mdat", "moof", "free", "skip", "wide", "uuid", "sidx", "styp", "meta"}, string(head[4:8])) {
		return 0
	}
	if size := binary.BigEndian.Uint32(head); size != 1 {
		return uint64(size)
	}
	return binary.BigEndian.Uint64(head[8:])
}

const ebmlHeader, matroskaSegment = "\x1a\x45\xdf\xa3", "\x18\x53\x80\x67"

// The leading zeros of a Matroska size say how long it is, and one that is all ones is not known.
func matroskaSize(head []byte) uint64 {
	width := bits.LeadingZeros8(head[4]) + 1
	if id := string(head[:4]); (id != ebmlHeader && id != matroskaSegment) || width > 8 {
		return 0
	}
	ones := uint64(1)<<(7*width) - 1
	if size := binary.BigEndian.Uint64(head[4:]) >> (64 - 8*width) & ones; size != ones {
		return uint64(4+width) + size
	}
	return 0
}

const asfHeader, asfData = "\x30\x26\xb2\x75", "\x36\x26\xb2\x75"

func asfSize(head []byte) uint64 {
	if id := string(head[:4]); id != asfHeader && id != asfData {
		return 0
	}
	return binary.LittleEndian.Uint64(head[16:])
}
