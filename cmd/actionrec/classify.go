package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/answer"
	"actionrec/internal/media"
	"actionrec/learn"
)

// bundledActions spares every run the loading of the model for help that it does not show. A test holds it true.
const bundledActions = `Basketball, Biking, BodyWeightSquats, Diving, Drumming, HandstandPushups,
HandstandWalking, JugglingBalls, JumpRope, JumpingJack, Lunges, PullUps, Punch,
PushUps, SkyDiving, Surfing, Swing, TrampolineJumping, WalkingWithDog, WallPushups`

type classifyOptions struct {
	recognizeOptions
	inputs inputs
	timelineOptions
	json, csv bool
	explain   string
	table     answer.Table // of whole videos, with --csv
}

func classifyCommand() *cli.Command {
	var o classifyOptions
	return &cli.Command{
		Name:      "classify",
		Usage:     "name the action in each video",
		ArgsUsage: "INPUT...",
		Description: "The bundled two-stream model answers first. It knows 20 actions:\n" + indent(bundledActions) +
			"\nUnless it is sure, X-CLIP gives a second opinion among those and the 400 of Kinetics; it downloads 507 MB once." +
			"\nFor any other action, give your own words: --labels \"juggling,walking a dog\".\n" + inputsHelp,
		Flags: slices.Concat([]cli.Flag{
			&cli.BoolFlag{Name: "json", Usage: "print one JSON object a line", Destination: &o.json},
			&cli.BoolFlag{Name: "csv", Usage: "print a table for a spreadsheet", Destination: &o.csv},
			&cli.StringFlag{Name: "explain", Usage: "draw the samples and their scores in the PNG `FILE`", Destination: &o.explain},
		}, o.timelineFlags(), o.flags(), o.inputs.flags()),
		Action: func(c *cli.Context) error {
			switch o.timeline = o.timeline || o.vtt || countSet(c, "annotate", "plot", "clips", "min-duration") > 0; {
			case !c.Args().Present():
				return usage(c, "name at least one video")
			case countSet(c, "json", "csv", "vtt") > 1:
				return usage(c, "choose one of --json, --csv and --vtt")
			case o.timeline && countSet(c, "explain", "top") > 0:
				return usage(c, "--explain and --top are for whole videos, and do not go with a timeline")
			}
			return o.run(c)
		},
	}
}

// checkOutputs comes before any work.
func (o *classifyOptions) checkOutputs(c *cli.Context, clips []actionrec.Clip) error {
	switch {
	case len(clips) == 0:
	case len(clips) > 1 && countSet(c, "explain", "annotate", "vtt") > 0:
		return usage(c, "--explain, --annotate and --vtt take one video, and there are %d", len(clips))
	case c.IsSet("explain"):
		return media.SheetFile.Check(o.explain)
	case o.timeline:
		return o.checkTimelineOutputs(c, clips)
	}
	return nil
}

func (o *classifyOptions) run(c *cli.Context) error {
	open, err := o.opener(c)
	if err != nil {
		return err
	}
	if o.inputs.Except = o.clips; slices.ContainsFunc(c.Args().Slice(), func(input string) bool { return isSameFile(input, o.clips) }) {
		return usage(c, "--clips %s is also an input, whose next run would read them; choose another folder, such as one inside it", o.clips)
	}
	clips, failure := o.inputs.readEach(c, c.Args().Slice())
	if err := o.checkOutputs(c, clips); err != nil {
		return err
	}
	if o.timeline {
		if err := useCache(&o.Options, "Timelines will not be kept for the next run"); err != nil {
			return err
		}
	}
	// One clip has nothing to lose to a crash, and starts sooner without a child.
	if len(clips) > 1 {
		defer o.inputs.isolate(&o.Options)()
	}
	// It is left open, since the process ends sooner than the networks can be freed.
	recognizer, err := open()
	if err != nil {
		return err
	}
	if o.csv && !o.timeline {
		if o.table, err = answer.StartTable(os.Stdout, min(o.Top, len(recognizer.Classes()))); err != nil {
			return err
		}
	}
	for err := range o.answers(c.Context, o.Recognizer(recognizer), clips) {
		if actionrec.IsVideoError(err) {
			complain(err)
			failure = errSomeVideos
		} else if err != nil {
			return err
		}
	}
	return cmp.Or(failure, o.inputs.outcome())
}

// answers prints each clip's answer, and yields its error.
func (o *classifyOptions) answers(ctx context.Context, recognizer *actionrec.Recognizer, clips []actionrec.Clip) iter.Seq[error] {
	if o.timeline {
		return o.timelines(ctx, recognizer, clips)
	}
	return func(yield func(error) bool) {
		if o.explain != "" {
			for _, clip := range clips {
				if !yield(o.printEvidence(ctx, recognizer, clip)) {
					break
				}
			}
			return
		}
		next := 0
		for result, err := range recognizer.ClassifyAll(ctx, clips) {
			if err == nil {
				err = o.print(os.Stdout, clips[next], result, nil)
			}
			if next++; !yield(err) {
				return
			}
		}
	}
}

func (o *classifyOptions) printEvidence(ctx context.Context, recognizer *actionrec.Recognizer, clip actionrec.Clip) error {
	result, evidence, err := recognizer.Explain(ctx, clip)
	if err != nil {
		return err
	}
	best := result.Top[0]
	title := fmt.Sprintf("%s %.0f%%", plain(best.Label), 100*best.Probability)
	if o.Apply(result).Doubt != "" {
		title = actionrec.Unknown + "; nearest: " + plain(best.Label)
	}
	return cmp.Or(o.print(os.Stdout, clip, result, evidence), actionrec.SaveEvidence(o.explain, title, evidence))
}

func (o *classifyOptions) print(out io.Writer, clip actionrec.Clip, r actionrec.Result, evidence []actionrec.Evidence) error {
	if o.csv {
		return o.table.Add(o.Answer(clip, r))
	}
	if o.json {
		line := o.Answer(clip, r)
		line.Evidence = evidence
		return answer.WriteLine(out, line)
	}
	classes, r := len(r.Top), o.Apply(r)
	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", plain(clip.Path+clip.Stretch()), plain(r.Label))
	switch {
	case r.Doubt == learn.Still:
		text.WriteString("  The video is blank or frozen. Check that it plays, or add --no-reject for the nearest action.\n")
	case r.Doubt == learn.Unfamiliar && o.labels.given:
		text.WriteString("  Another action fits it far better than any of the labels. Try other words, or\n")
		text.WriteString("  --vocabulary kinetics400, or add --no-reject for the nearest label.\n")
	case r.Doubt == learn.Unfamiliar && r.By == learn.BySecond:
		fmt.Fprintf(&text, "  Neither the two-stream model nor X-CLIP is sure. The nearest is %s, at %.0f%%. Name your own\n", r.Top[0].Label, 100*r.Top[0].Probability)
		text.WriteString("  actions with --labels \"juggling,walking a dog\", or teach them with `actionrec train DIR -o my.model`.\n")
	case r.Doubt == learn.Unfamiliar && classes == 1:
		fmt.Fprintf(&text, "  It does not look like %s, this model's one action. If it is, add it to the clips and train again.\n", plain(r.Top[0].Label))
	case r.Doubt == learn.Unfamiliar:
		fmt.Fprintf(&text, "  It looks like none of this model's %d actions. Name your own with --labels \"juggling,walking a dog\",\n", classes)
		text.WriteString("  try --vocabulary kinetics400, teach it with `actionrec train DIR -o my.model`, or add --no-reject.\n")
	default:
		for _, guess := range r.Top {
			fmt.Fprintf(&text, "  %5.1f%%  %s\n", 100*guess.Probability, plain(guess.Label))
		}
		if r.By != "" {
			fmt.Fprintf(&text, "  Answered by %s.\n", answerers[r.By])
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}

func isSameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}
