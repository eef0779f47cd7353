package timeline

import (
	"context"
	"fmt"
	"math"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"actionrec/internal/engine"
	"actionrec/learn"
	"actionrec/video"
)

// Cut writes each event of a clip as H.264 without sound, in a folder for its label below dir. It replaces no file but one that it wrote.
func Cut(ctx context.Context, run *engine.Engine, dir string, clip video.Clip, segments []Segment) error {
	// An event of one frame would not play.
	const shortest = 0.4
	for _, s := range segments {
		if s.Label == learn.Unknown {
			continue
		}
		ms, spare := int(math.Round(1000*s.Start)), max(shortest-s.Event().Seconds(), 0)
		path := filepath.Join(dir, asFolder(s.Label), fmt.Sprintf("%s_%02dh%02dm%02d.%03ds.mp4", clip.LocalName(), ms/3_600_000, ms/60_000%60, ms/1000%60, ms%1000))
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			return err
		}
		start := max(s.Start-spare, segments[0].Start)
		event := video.Clip{Path: clip.Path, Start: start, End: min(max(s.End, start+shortest), segments[len(segments)-1].End), FrameRate: clip.FrameRate}
		if err := Annotate(ctx, run, path, event, nil, nil); err != nil {
			return err
		}
	}
	return nil
}

var unsafeInAName = regexp.MustCompile(`^\.|[/\\%\p{Cc}]`)

// asFolder keeps a label from leading out of its folder, or from being too long for a name.
func asFolder(label string) string {
	name := unsafeInAName.ReplaceAllStringFunc(label, func(c string) string { return strings.Replace(url.PathEscape(c), ".", "%2E", 1) })
	return strings.ToValidUTF8(name[:min(len(name), 240)], "")
}
