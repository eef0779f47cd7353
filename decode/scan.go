package decode

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"actionrec/video"
)

const (
	// headFrames is how many frames are read before a scan may skip ahead. A shorter clip is read whole.
	headFrames = 500
	// formatLooks is how many key frames a scan looks at in the part that it skips.
	formatLooks = 12
	// longestDelay is the most frames that a decoder can hold back. Damaged timestamps may suggest more.
	longestDelay = 15
	// sparsestIndex is the most seconds between an index's entries that need no closer look.
	sparsestIndex = 30
)

// A scan reads a file's packets, to learn what its timestamps say whatever its header claims.
type scan struct {
	*demuxer
	clock   clock
	headers headerReader
	vp9     vp9Sizes
	track   *track // nil until the first key frame

	frames      int
	shown       []float64 // the stamps of the frames, but for those after a skip
	first, last float64   // stamps
	keys        []stamps
	formats     []formatAt
	partial     bool    // it skipped ahead
	stated      float64 // a frame's duration according to its packet
	end         float64 // when the last packet of any stream ends, in seconds
	videoEnd    float64
	sound       float64 // when the first sound starts, in seconds

	unshown, guessed bool // some packet has no time of showing, or no time at all
	sparse           bool // many have none
	lastGuessed      int
	scaled           bool // some frame is not the size of its key frame
	bFrames          bool
	needsTrial       bool // only decoding can tell which frame comes first
	indexedPause     bool // the index shows a pause in the part that was skipped
}

type formatAt struct {
	format
	time float64
}

var (
	errStill = fmt.Errorf("%w: it is a single picture, and motion needs two frames", video.ErrNotVideo)
	// errAgain asks for a scan of every packet, with the clock that the first one left.
	errAgain = errors.New("scan again")
)

// scanFile scans the track that a player would show. A track of one frame is a cover, whether it is flagged or not.
func scanFile(path string, size int64, cut bool) (*scan, error) {
	var tracks []int
	var firstErr error
	for track := anyTrack; ; track, tracks = tracks[0], tracks[1:] {
		s, err := scanTrack(path, track, clock{}, !cut)
		for errors.Is(err, errAgain) {
			s.close()
			s, err = scanTrack(path, track, clock{counted: s.clock.counted, closeLeaps: s.clock.closeLeaps}, false)
		}
		if s == nil {
			return nil, err
		}
		if err == nil {
			err = s.check(cut, size)
		}
		if err == nil {
			return s, nil
		}
		if all := s.tracks(); track == anyTrack && len(all) > 0 {
			tracks = all[1:]
		}
		isCover := s.frames < 2
		if s.close(); !isCover || len(tracks) == 0 {
			return nil, cmp.Or(firstErr, err)
		}
		if !errors.Is(err, errStill) && !errors.Is(err, video.ErrAudioOnly) {
			firstErr = cmp.Or(firstErr, err)
		}
	}
}

// scanTrack reads the start and the end of a file, if those bear out its header, or else all of it.
func scanTrack(path string, track int, c clock, maySkip bool) (*scan, error) {
	d, err := openDemuxer(path, track)
	if err != nil {
		return nil, err
	}
	c.counted, c.mayJump = c.counted || !d.hasTimestamps(), d.mayJump()
	s := &scan{demuxer: d, clock: c, first: math.Inf(1), last: math.Inf(-1), sound: math.Inf(1)}
	for err == nil && (d.video != nil || d.mayRevealVideo()) {
		p := d.read()
		if p == nil {
			break
		}
		if err = s.add(p); err == nil && maySkip && s.frames == headFrames {
			maySkip, err = false, s.skipAhead()
		}
	}
	slices.Sort(s.shown)
	switch {
	case err != nil || s.frames < 2:
	case s.partial && !s.bearsOutHeader():
		err = errAgain
	case s.clock.restarted && s.clock.mayJump && !s.clock.closeLeaps:
		s.clock.closeLeaps, err = true, errAgain
	case (s.sparse || !(s.last > s.first)) && !s.clock.counted:
		s.clock.counted, err = true, errAgain
	}
	return s, err
}

func (s *scan) close() {
	s.headers.close()
	s.demuxer.close()
	if s.track != nil {
		s.track.close()
	}
}

func (s *scan) unit() tick {
	if s.clock.counted {
		return tick{s.statedInterval(), 1}
	}
	return tickOf(s.video)
}

func (s *scan) statedInterval() float64 {
	if s.stated > 0 {
		return s.stated
	}
	return 1.0 / 25 // as players assume
}

func (s *scan) add(p *packet) error {
	if end := p.start + p.duration; end > s.end {
		s.end = end
	}
	if p.sound && !p.hidden && p.start < s.sound {
		s.sound = p.start
	}
	if !p.video {
		return nil
	}
	s.videoEnd = p.start + p.duration
	s.clock.repair(p, tickOf(s.video))
	if p.key {
		if err := s.addKey(p); err != nil {
			return err
		}
	}
	if len(s.keys) > 0 && !s.partial && s.track.codec == "vp9" {
		size := s.vp9.see(p.data)
		s.scaled = s.scaled || (size.X > 0 && size != s.formats[len(s.formats)-1].size)
	}
	// Nothing before the first key frame can be decoded.
	if p.hidden || len(s.keys) == 0 {
		return nil
	}
	s.frames++
	s.stated, s.unshown = p.duration, s.unshown || p.unshown
	if s.frames <= headFrames {
		s.studyOrder(p)
	}
	if math.IsNaN(p.shown) {
		// The second field of a frame may have no time, but more in a row are whole frames.
		s.sparse, s.guessed, s.lastGuessed = s.sparse || s.lastGuessed == s.frames-1, true, s.frames
		return nil
	}
	s.first, s.last = min(s.first, p.shown), max(s.last, p.shown)
	if !s.partial {
		s.shown = append(s.shown, p.shown)
	}
	return nil
}

func (s *scan) addKey(p *packet) error {
	if s.track == nil {
		s.track = s.demuxer.track()
		s.headers.track = s.track
	}
	if n := len(s.formats); n == 0 || math.Abs(s.unit().seconds(p.shown)-s.formats[n-1].time) > 0.45 {
		if err := s.addFormat(p); err != nil || len(s.formats) == 0 {
			return err
		}
	}
	if len(s.keys) == 0 {
		role := s.track.roleOf(p)
		s.track.setUp, s.needsTrial = p.setUp, role.known && !role.fresh
	}
	if n := len(s.keys); n == 0 || p.shown > s.keys[n-1].shown {
		s.keys = append(s.keys, p.stamps)
	}
	return nil
}

func (s *scan) addFormat(key *packet) error {
	f, err := s.headers.formatOf(key)
	if f.size.X > 0 {
		s.formats = append(s.formats, formatAt{f, s.unit().seconds(key.shown)})
	}
	return err
}

// studyOrder learns how far frames are decoded out of the order in which they are shown.
func (s *scan) studyOrder(p *packet) {
	t, later := s.track, 0
	if !t.mayReorder {
		return
	}
	for _, shown := range s.shown[max(len(s.shown)-lookahead, 0):] {
		if shown > p.shown {
			later++
		}
	}
	t.delay, t.topLayer = max(t.delay, min(later, longestDelay)), max(t.topLayer, t.roleOf(p).layer)
	s.needsTrial = s.needsTrial || p.shown < s.keys[0].shown
	t.heals = t.heals || (p.key && s.headers.kindOf(p) == 'P')
	untimed := s.unshown || s.clock.counted
	s.bFrames = s.bFrames || (untimed && s.headers.holdsBack()) || ((t.delay == 0 || untimed) && s.headers.kindOf(p) == 'B')
	// An MP4 that was copied from an AVI has times of showing, but they are those of decoding.
	t.unordered = s.bFrames && (untimed || t.delay == 0)
}

// skipAhead goes to the last key frame, looking at a few on the way.
func (s *scan) skipAhead() error {
	declared, _ := s.declaredDuration()
	unit := s.unit()
	if declared <= unit.seconds(s.last-s.first) || s.clock.counted || s.clock.restarted {
		return nil
	}
	for look := 1; look <= formatLooks; look++ {
		if s.seek(s.first + declared/unit.seconds(1)*float64(look)/formatLooks); look == formatLooks {
			break
		}
		if p := s.readVideo(); p != nil && p.key {
			if err := s.addFormat(p); err != nil {
				return err
			}
		}
	}
	s.partial, s.clock.count = true, 0
	return nil
}

// bearsOutHeader reports that the skipped part can hold no surprise, and takes its key frames from the index.
func (s *scan) bearsOutHeader() bool {
	declared, _ := s.declaredDuration()
	interval := s.interval()
	steady := s.declaredFrames() == 0 || float64(s.declaredFrames())*interval > 0.95*declared
	if s.clock.restarted || s.frames == headFrames || !(s.last > s.first) || s.fallsShortOf(declared) || len(s.pauses(interval)) > 0 || !steady {
		return false
	}
	first, entries := s.keys[0], 0
	var origin, previous, widest float64
	s.keys = s.keys[:0]
	s.index(func(ticks float64, key bool) {
		if key && len(s.keys) == 0 {
			origin, previous = ticks, ticks
		}
		if key {
			s.keys = append(s.keys, stamps{first.shown + ticks - origin, first.decoded + ticks - origin})
		}
		if len(s.keys) > 0 {
			widest, previous, entries = max(widest, ticks-previous), ticks, entries+1
		}
	})
	s.indexedPause = entries > len(s.keys) && isPause(s.unit().seconds(widest), interval)
	return len(s.keys) > 0 && s.unit().seconds(max(widest, s.last-(first.shown+previous-origin))) < sparsestIndex
}

// gaps returns the seconds between one frame and the next, where they differ.
func (s *scan) gaps() (gaps []float64) {
	unit := s.unit()
	for i := 1; i < len(s.shown); i++ {
		if gap := unit.seconds(s.shown[i]) - unit.seconds(s.shown[i-1]); gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	return gaps
}

// interval returns the median time between frames.
func (s *scan) interval() float64 {
	gaps := s.gaps()
	if len(gaps) == 0 || s.clock.counted {
		return s.statedInterval()
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2]
}

// isPause reports a time between two frames for which the first counts as a still picture.
func isPause(seconds, interval float64) bool { return seconds > max(0.5, 4*interval) }

// pauses are in seconds from the first frame.
func (s *scan) pauses(interval float64) (pauses []span) {
	unit := s.unit()
	for i := 1; i < len(s.shown); i++ {
		if pause := (span{unit.seconds(s.shown[i-1] - s.first), unit.seconds(s.shown[i] - s.first)}); isPause(pause.length(), interval) {
			pauses = append(pauses, pause)
		}
	}
	return pauses
}

// mainFormat returns a format of the size that lasts longest.
func (s *scan) mainFormat() format {
	slices.SortStableFunc(s.formats, func(a, b formatAt) int { return cmp.Compare(a.time, b.time) })
	main, lasts, end := s.formats[0].format, map[format]float64{}, s.unit().seconds(s.last)
	for _, f := range slices.Backward(s.formats) {
		shape := format{size: f.size, pixelShape: f.pixelShape}
		if lasts[shape], end = lasts[shape]+end-f.time, f.time; lasts[shape] >= lasts[format{size: main.size, pixelShape: main.pixelShape}] {
			main = f.format
		}
	}
	return main
}

func (s *scan) check(cut bool, size int64) error {
	switch {
	case s.hasSound() && (s.video == nil || (s.frames == 1 && s.end > 1 && !cut)):
		return video.ErrAudioOnly
	case s.video == nil:
		return fmt.Errorf("%w: it has no video stream", video.ErrNotVideo)
	}
	if err := s.checkLength(cut, size); err != nil {
		return err
	}
	switch s.frames {
	case 0:
		return fmt.Errorf("%w: its video stream has no complete frame", video.ErrDamaged)
	case 1:
		return errStill
	}
	return nil
}

// soundStart returns when a player's clock starts, if there is sound. MP4's starts at 0 whatever comes earlier.
func (s *scan) soundStart() float64 {
	if s.format == "mov" {
		return max(s.sound, 0)
	}
	return s.sound
}
