package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/dataset"
)

// bundledActions spares every run the loading of the model for help that it does not show. A test holds it true.
const bundledActions = `Basketball, Biking, BodyWeightSquats, Diving, Drumming, HandstandPushups,
HandstandWalking, JugglingBalls, JumpRope, JumpingJack, Lunges, PullUps, Punch,
PushUps, SkyDiving, Surfing, Swing, TrampolineJumping, WalkingWithDog, WallPushups`

type classifyOptions struct {
	actionrec.Options
	inputs         inputs
	model          string
	labels         labelFlags
	top            int
	json, noReject bool
}

func classifyCommand() *cli.Command {
	var o classifyOptions
	return &cli.Command{
		Name:      "classify",
		Usage:     "name the action in each video",
		ArgsUsage: "INPUT...",
		Description: "The bundled model knows 20 actions, and answers \"unknown\" to most others:\n" + indent(bundledActions) +
			"\nFor any other, give your own words: --labels \"juggling,walking a dog\".\n" + inputsHelp,
		Flags: slices.Concat([]cli.Flag{
			modelFlag(&o.model, "use the model in `FILE`"),
			&cli.IntFlag{Name: "top", Value: 3, Usage: "show the best `K` classes", Destination: &o.top, Action: atLeastOne("top")},
			&cli.BoolFlag{Name: "json", Usage: "print one JSON object a line", Destination: &o.json},
			&cli.BoolFlag{Name: "no-reject", Usage: "always give the best class, never \"unknown\"", Destination: &o.noReject},
		}, o.labels.flags(), o.inputs.flags(), pipelineFlags(&o.Options)),
		Action: func(c *cli.Context) error {
			if !c.Args().Present() {
				return usage(c, "name at least one video")
			}
			return o.run(c)
		},
	}
}

// opener checks the model or the labels, and returns what makes their recognizer.
func (o *classifyOptions) opener(c *cli.Context) (func() (*actionrec.Recognizer, error), error) {
	labels, err := o.labels.read(c)
	if err != nil || labels != nil {
		return func() (*actionrec.Recognizer, error) {
			o.labels.Options = o.Options
			return actionrec.NewLabelRecognizer(c.Context, labels, o.labels.LabelOptions)
		}, err
	}
	model, err := loadModel(o.model)
	return func() (*actionrec.Recognizer, error) { return actionrec.NewRecognizer(model, o.Options) }, err
}

func (o *classifyOptions) run(c *cli.Context) (failure error) {
	open, err := o.opener(c)
	if err != nil {
		return err
	}
	var clips []actionrec.Clip
	for _, name := range c.Args().Slice() {
		// One at a time, so that a bad list or an empty folder costs only itself.
		found, err := o.inputs.read([]string{name}, dataset.Both)
		if clips = append(clips, found...); err != nil {
			complain(err)
			failure = errSomeVideos
		}
	}
	// One clip has nothing to lose to a crash, and starts sooner without a child.
	if len(clips) > 1 {
		defer o.inputs.isolate(&o.Options)()
	}
	recognizer, err := open()
	if err != nil {
		return err
	}
	defer recognizer.Close()
	next := 0
	for result, err := range recognizer.ClassifyAll(c.Context, clips) {
		if err == nil {
			err = o.print(os.Stdout, clips[next], result)
		}
		if actionrec.IsVideoError(err) {
			complain(err)
			failure = errSomeVideos
		} else if err != nil {
			return err
		}
		next++
	}
	return failure
}

func (o *classifyOptions) print(out io.Writer, clip actionrec.Clip, r actionrec.Result) error {
	classes := len(r.Top)
	r.Top = r.Top[:min(o.top, classes)]
	if o.noReject {
		r.Label, r.Doubt = r.Top[0].Label, ""
	}
	if o.json {
		encoder := json.NewEncoder(out)
		encoder.SetEscapeHTML(false)
		return encoder.Encode(struct {
			Video string            `json:"video"`
			Start float64           `json:"start,omitempty"`
			End   float64           `json:"end,omitempty"`
			Label string            `json:"label"`
			Top   []actionrec.Guess `json:"top"`
		}{clip.Path, clip.Start, clip.End, r.Label, r.Top})
	}

	var text strings.Builder
	fmt.Fprintf(&text, "%s: %s\n", plain(clip.Path+clip.Stretch()), plain(r.Label))
	switch {
	case r.Doubt == actionrec.Still:
		text.WriteString("  The video is blank or frozen. Check that it plays, or add --no-reject for the nearest action.\n")
	case r.Doubt == actionrec.Unfamiliar && o.labels.given:
		text.WriteString("  Another action fits it far better than any of the labels. Try other words, or\n")
		text.WriteString("  --vocabulary kinetics400, or add --no-reject for the nearest label.\n")
	case r.Doubt == actionrec.Unfamiliar:
		fmt.Fprintf(&text, "  It looks like none of this model's %d actions. Name your own with --labels \"juggling,walking a dog\",\n", classes)
		text.WriteString("  try --vocabulary kinetics400, teach it with `actionrec train DIR -o my.model`, or add --no-reject.\n")
	default:
		for _, guess := range r.Top {
			fmt.Fprintf(&text, "  %5.1f%%  %s\n", 100*guess.Probability, plain(guess.Label))
		}
	}
	_, err := io.WriteString(out, text.String())
	return err
}
