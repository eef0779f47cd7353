package decode

import (
	"bytes"
	"iter"
)

// A role is what the other frames have to do with one, as its first slice says in H.264 and HEVC.
type role struct {
	known bool
	// fresh means that neither it nor any later frame refers to an earlier one. A key frame of an open group is not.
	fresh bool
	// predicted means that it is no key frame of any sort. In H.264 any frame may be where a picture starts to heal.
	predicted bool
	// unneeded means that no frame of its own temporal layer refers to it.
	unneeded bool
	layer    int
}

func roleOf(codec, setUp string, data []byte) role {
	// MP4's form of the headers starts with a 1, and says how many bytes give each unit's length.
	at, lengthBytes := 4, 0
	if codec == "hevc" {
		at = 21
	} else if codec != "h264" {
		return role{}
	}
	if len(setUp) > at && setUp[0] == 1 {
		lengthBytes = int(setUp[at]&3) + 1
	}
	for unit := range units(data, lengthBytes) {
		if len(unit) < 2 {
			continue
		}
		if kind := unit[0] & 31; codec == "h264" && kind >= 1 && kind <= 5 {
			return role{known: true, fresh: kind == 5, unneeded: unit[0]>>5 == 0}
		}
		if kind := unit[0] >> 1; codec == "hevc" && kind < 32 {
			return role{known: true, fresh: kind == 19 || kind == 20, predicted: kind < 16, unneeded: kind < 16 && kind%2 == 0, layer: int(unit[1] & 7)}
		}
	}
	return role{}
}

// units yields a packet from the start of each of its units. They follow their lengths, or else start codes.
func units(data []byte, lengthBytes int) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for lengthBytes == 0 {
			var found bool
			if _, data, found = bytes.Cut(data, []byte{0, 0, 1}); !found || !yield(data) {
				return
			}
		}
		for len(data) > lengthBytes {
			length := 0
			for _, b := range data[:lengthBytes] {
				length = length<<8 | int(b)
			}
			if data = data[lengthBytes:]; length > len(data) || !yield(data[:length]) {
				return
			}
			data = data[length:]
		}
	}
}

// isFalseKey reports a packet that a container calls a key frame, though decoding cannot start there.
func isFalseKey(codec string, p *packet) bool {
	if codec != "mpeg4" {
		return roleOf(codec, p.setUp, p.data).predicted
	}
	const placeholder = 8 // bytes
	_, picture, _ := bytes.Cut(p.data, []byte{0, 0, 1, 0xb6})
	return len(p.data) <= placeholder || (len(picture) > 0 && picture[0]>>6 != 0)
}

func (t *track) roleOf(p *packet) role { return roleOf(t.codec, p.setUp, p.data) }

// mayLeaveOut reports a frame that no other needs.
func (t *track) mayLeaveOut(p *packet) bool {
	r := t.roleOf(p)
	return r.unneeded && r.layer >= t.topLayer && !t.unordered && !p.key
}

// mayFollowAnything reports a key frame that a decoder can take whatever it was given before.
func (t *track) mayFollowAnything(key *packet) bool {
	return !t.unordered && (!t.mayReorder || t.roleOf(key).fresh)
}
