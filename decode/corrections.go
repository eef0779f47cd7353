package decode

import (
	"slices"

	"actionrec/video"
)

// ReadDifferentlyBefore reports whether release 0.3.0 took other pixels or times from a source, so that
// features which it stored are out of date. It reads headers and timestamps, and decodes no more than the first frame.
// It is true of a source that cannot be opened now.
func ReadDifferentlyBefore(source Source) bool {
	v, err := Open(source, 1)
	if err != nil {
		return true
	}
	defer v.Close()
	return v.corrected || (v.folder != nil && video.SortedDifferentlyBefore(source.Path))
}

func (v *Video) corrects(s *scan) bool {
	main := s.mainFormat()
	picture := s.scaled || slices.ContainsFunc(s.formats, func(f formatAt) bool { return f.unusual || f.tones != nil || f.size != main.size })
	track := v.track.index != slices.Min(s.tracks())
	start := v.start > 0 || v.origin != v.lag
	clock := len(v.gaps) > 0 || s.clock.restarted || s.indexedPause || (s.clock.counted && s.hasTimestamps()) ||
		(s.format == "mpeg" && v.track.codec == "mpeg1video")
	order := v.track.unordered && (len(s.pauses(v.interval)) > 0 || (!s.unshown && !s.clock.counted))
	return picture || track || start || clock || order
}
