package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"math"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/events"
	"actionrec/internal/answer"
	"actionrec/internal/output"
	"actionrec/internal/report"
	"actionrec/internal/timeline"
)

type timelineOptions struct {
	timeline, vtt         bool
	annotate, plot, clips string
	minDuration           float64
	rows                  answer.TimelineTable // with --csv
}

func (o *timelineOptions) timelineFlags() []cli.Flag {
	const category = "timeline"
	return []cli.Flag{
		&cli.BoolFlag{Category: category, Name: "timeline", Usage: "print each action with its start and end; with --csv, as the table that train reads", Destination: &o.timeline},
		&cli.BoolFlag{Category: category, Name: "vtt", Usage: "print the timeline as WebVTT subtitles", Destination: &o.vtt},
		&cli.StringFlag{Category: category, Name: "annotate", Usage: "write the video, with its labels and no sound, to the MP4 `FILE`", Destination: &o.annotate},
		&cli.StringFlag{Category: category, Name: "plot", Usage: "draw the timelines in the PNG `FILE`", Destination: &o.plot},
		&cli.StringFlag{Category: category, Name: "clips", Usage: "cut each event out as a video, in a folder for its label below `DIR`", Destination: &o.clips},
		minDurationFlag(category, &o.minDuration),
	}
}

func minDurationFlag(category string, seconds *float64) cli.Flag {
	return &cli.StringFlag{
		Category: category, Name: "min-duration", Usage: "drop events that are shorter than `TIME`, such as 2 or 1.5s or 1m",
		Action: func(c *cli.Context, text string) (err error) {
			if *seconds, err = events.ParseSeconds(text); err != nil {
				return usage(c, "--min-duration: %v", err)
			}
			return nil
		},
	}
}

func (o *timelineOptions) checkTimelineOutputs(c *cli.Context, clips []actionrec.Clip) (err error) {
	if c.IsSet("annotate") {
		err = timeline.CheckAnnotatedPath(o.annotate, clips[0])
	}
	if err == nil && c.IsSet("plot") {
		err = report.TimelinesFile.Check(o.plot)
	}
	if err == nil && c.IsSet("clips") {
		err = output.PrepareFolder(o.clips, nil)
	}
	return err
}

// timelines prints each clip's timeline and yields its error, and then sums them all up.
func (o *classifyOptions) timelines(ctx context.Context, recognizer *actionrec.Recognizer, clips []actionrec.Clip) iter.Seq[error] {
	return func(yield func(error) bool) {
		var err error
		if o.csv {
			if o.rows, err = answer.StartTimelineTable(os.Stdout); err != nil {
				yield(err)
				return
			}
		}
		var bands []report.Band
		progress, next := newTimeLeft("timeline"), 0
		defer progress.clear()
		for segments, err := range recognizer.Timelines(ctx, clips, actionrec.TimelinesOptions{NoReject: o.NoReject, MinDuration: o.minDuration, Progress: progress.set}) {
			if progress.clear(); err == nil {
				bands = append(bands, report.Band{Name: clips[next].UniqueName(), Start: clips[next].Start, End: segments[len(segments)-1].End, Events: timeline.Events(segments)})
				err = cmp.Or(o.printTimeline(clips[next], segments), o.writeVideos(ctx, recognizer, clips[next], segments))
			}
			if next++; !yield(err) {
				return
			}
		}
		if bands != nil {
			yield(o.sumUp(bands))
		}
	}
}

func (o *classifyOptions) printTimeline(clip actionrec.Clip, segments []actionrec.Segment) (err error) {
	switch {
	case o.json:
		err = answer.WriteLine(os.Stdout, answer.TimelineOf(clip.Path, segments))
	case o.csv:
		err = o.rows.Add(clip.Path, segments)
	case o.vtt:
		_, err = io.WriteString(os.Stdout, webVTT(segments))
	default:
		_, err = io.WriteString(os.Stdout, timelineText(clip, segments))
	}
	return err
}

func (o *timelineOptions) writeVideos(ctx context.Context, recognizer *actionrec.Recognizer, clip actionrec.Clip, segments []actionrec.Segment) (err error) {
	if o.clips != "" {
		err = recognizer.Cut(ctx, o.clips, clip, segments)
	}
	if err != nil || o.annotate == "" {
		return err
	}
	progress := secondsProgress("annotating")
	defer progress(1, 1)
	return recognizer.Annotate(ctx, o.annotate, clip, segments, progress)
}

// sumUp keeps the summary out of the output that a program reads.
func (o *classifyOptions) sumUp(bands []report.Band) (err error) {
	var all []events.Event
	for _, band := range bands {
		all = append(all, band.Events...)
	}
	text := "\nSummary:\n  Count    Total time   Share  Label\n"
	for _, t := range events.Summarise(all) {
		text += fmt.Sprintf("%7d  %s  %5.1f%%  %s\n", t.Count, clock(t.Seconds), 100*t.Share, plain(t.Label))
	}
	if o.csv {
		fmt.Fprint(os.Stderr, text)
	} else if !o.json && !o.vtt {
		_, err = io.WriteString(os.Stdout, text)
	}
	if err != nil || o.plot == "" {
		return err
	}
	return report.TimelinesFile.Write(o.plot, func(w io.Writer) error { return report.DrawTimelines(w, bands) })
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
