package main

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"strings"

	"actionrec"
	"actionrec/internal/answer"
)

func (o *classifyOptions) printTimeline(ctx context.Context, recognizer *actionrec.Recognizer, clip actionrec.Clip) error {
	progress := secondsProgress("timeline")
	segments, err := recognizer.Timeline(ctx, clip, actionrec.SlideOptions{NoReject: o.NoReject, Tell: func(u actionrec.Update) error {
		progress(u.Time-clip.Start, u.End-clip.Start)
		return nil
	}})
	progress(1, 1)
	switch {
	case err != nil:
	case o.json:
		err = answer.WriteLine(os.Stdout, struct {
			Video    string              `json:"video"`
			Segments []actionrec.Segment `json:"segments"`
		}{clip.Path, segments})
	case o.vtt:
		_, err = io.WriteString(os.Stdout, webVTT(segments))
	default:
		_, err = io.WriteString(os.Stdout, timelineText(clip, segments))
	}
	if err != nil || o.annotate == "" {
		return err
	}
	progress = secondsProgress("annotating")
	defer progress(1, 1)
	return recognizer.Annotate(ctx, o.annotate, clip, segments, progress)
}

// secondsProgress shows a bar on a terminal, which goes once done reaches total.
func secondsProgress(stage string) func(done, total float64) {
	bar := newBar(stage, 100)
	return func(done, total float64) { _ = bar.Set(int(100 * done / total)) } // a bar that cannot be drawn is no reason to stop
}

func timelineText(clip actionrec.Clip, segments []actionrec.Segment) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s:\n", plain(clip.Path+clip.Stretch()))
	for _, s := range segments {
		fmt.Fprintf(&text, "  %s  %s  %5.1f%%  %s%s\n", clock(s.Start), clock(s.End), 100*s.Probability, plain(s.Label), byline(s.By))
	}
	return text.String()
}

func webVTT(segments []actionrec.Segment) string {
	var text strings.Builder
	text.WriteString("WEBVTT\n")
	markup := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	for _, s := range segments {
		fmt.Fprintf(&text, "\n%s --> %s\n%s\n", clock(s.Start), clock(s.End), markup.Replace(plain(s.Caption())))
	}
	return text.String()
}

func clock(seconds float64) string {
	ms := int(math.Round(1000 * seconds))
	return fmt.Sprintf("%02d:%02d:%02d.%03d", ms/3_600_000, ms/60_000%60, ms/1000%60, ms%1000)
}
