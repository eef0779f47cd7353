package dataset

import (
	"regexp"
	"strings"

	"actionrec/video"
)

var folderWithOffset = regexp.MustCompile(`^(.+?)\s+(\d{1,9})\s+(\d{1,9})\s+(\d+)$`)

// offsetRows reads mmaction2's lines of a folder, the number of frames to skip, the number to take, and a label.
func offsetRows(lines []string, exists func(string) bool) (rows []row, ok bool) {
	for i, line := range lines {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		parts := folderWithOffset.FindStringSubmatch(line)
		// A folder's own name may end in a number, and then the line has only a count and a label.
		if parts == nil || isVideo(parts[1]) || exists(parts[1]+" "+parts[2]) {
			return nil, false
		}
		frames := func(count string) cellTime { return cellTime{frames: number(count), kind: frameNumber} }
		rows = append(rows, row{Clip: video.Clip{Path: parts[1], Label: parts[4]}, line: i + 1, mustFit: true,
			stretch: stretch{start: frames(parts[2]), end: frames(parts[3]), lasts: true}})
		ok = ok || exists(parts[1])
	}
	return rows, ok
}

// checkFits tells such a line from mmaction2's other form, a folder with its number of frames and two labels.
func (r row) checkFits(frames int) error {
	if start := int(r.stretch.start.frames); r.mustFit && (start >= frames-1 || start+int(r.stretch.end.frames) > frames+1) {
		return r.fault("%.200s has %d frames, too few to skip %d and take %d; if the last two numbers are several labels, a clip can have only one",
			r.Path, frames, start, int(r.stretch.end.frames))
	}
	return nil
}
