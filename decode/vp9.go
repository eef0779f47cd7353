package decode

import "image"

// vp9Sizes follows the size of VP9's frames. Unlike other codecs, it may change at any frame, as it does in a call.
type vp9Sizes struct {
	stored [8]image.Point // of the frames that later ones refer to
}

// see returns the size of the frame that a packet shows, or zero if that is not known.
func (v *vp9Sizes) see(data []byte) (size image.Point) {
	for _, frame := range vp9Frames(data) {
		size = v.read(&bitReader{data: frame})
	}
	return size
}

// vp9Frames splits a packet whose last bytes list the lengths of several frames.
func vp9Frames(data []byte) (frames [][]byte) {
	if len(data) == 0 {
		return nil
	}
	marker := int(data[len(data)-1])
	count, width := marker&7+1, marker>>3&3+1
	start := len(data) - 2 - count*width
	if marker>>5 != 6 || start < 0 || int(data[start]) != marker {
		return [][]byte{data}
	}
	for i, rest := 0, data[:start]; i < count; i++ {
		length := 0
		for place, b := range data[start+1+i*width:][:width] {
			length |= int(b) << (8 * place)
		}
		length = min(length, len(rest))
		frames, rest = append(frames, rest[:length]), rest[length:]
	}
	return frames
}

// read follows section 6.2 of VP9's specification as far as the frame's size.
func (v *vp9Sizes) read(b *bitReader) (size image.Point) {
	const syncCode = 24
	b.take(2)
	profile := b.take(1) + 2*b.take(1)
	if profile == 3 {
		b.take(1)
	}
	if showsStored := b.take(1) == 1; showsStored {
		return v.stored[b.take(3)]
	}
	key, hidden, resilient := b.take(1) == 0, b.take(1) == 0, b.take(1) == 1
	intra, replaces := key || (hidden && b.take(1) == 1), 0xff
	if !key && !resilient {
		b.take(2)
	}
	if intra {
		if b.take(syncCode); key || profile > 0 {
			skipVP9Colours(b, profile)
		}
	}
	if !key {
		replaces = b.take(8)
	}
	if !intra {
		references := [3]int{b.take(4) >> 1, b.take(4) >> 1, b.take(4) >> 1}
		for i := 0; i < len(references) && size.X == 0; i++ {
			if b.take(1) == 1 {
				size = v.stored[references[i]]
			}
		}
	}
	if size.X == 0 {
		size = image.Pt(b.take(16)+1, b.take(16)+1)
	}
	for i := range v.stored {
		if replaces>>i&1 == 1 {
			v.stored[i] = size
		}
	}
	return size
}

func skipVP9Colours(b *bitReader, profile int) {
	const rgb = 7
	b.take(profile / 2) // the depth
	if b.take(3) != rgb {
		b.take(1 + 2*(profile%2)) // the range, and the subsampling
	}
	b.take(profile % 2)
}

// A bitReader gives zeros past its end.
type bitReader struct {
	data []byte
	at   int
}

func (b *bitReader) take(bits int) (value int) {
	for ; bits > 0; bits, b.at = bits-1, b.at+1 {
		if value <<= 1; b.at/8 < len(b.data) {
			value |= int(b.data[b.at/8]) >> (7 - b.at%8) & 1
		}
	}
	return value
}
