package main

import (
	"slices"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/cnn"
	"actionrec/internal/answer"
	"actionrec/learn"
)

// recognizeOptions are what classify, webcam and serve share.
type recognizeOptions struct {
	actionrec.Options
	answer.Style
	model  string
	labels labelFlags
}

func (o *recognizeOptions) flags() []cli.Flag {
	return slices.Concat([]cli.Flag{
		modelFlag(&o.model, "use the model in `FILE`, or "+learn.ByFirst+" for the bundled one with no second opinion"),
		&cli.IntFlag{Name: "top", Value: 3, Usage: "show the best `K` classes", Destination: &o.Top, Action: atLeastOne("top")},
		&cli.BoolFlag{Name: "no-reject", Usage: "always give the model's best class: never \"unknown\", and no second opinion", Destination: &o.NoReject},
	}, o.labels.flags(), pipelineFlags(&o.Options))
}

// opener checks the model or the labels, and returns what makes their recognizer.
func (o *recognizeOptions) opener(c *cli.Context) (func() (*actionrec.Recognizer, error), error) {
	cnn.Prepare()
	labels, err := o.labels.read(c)
	if err != nil || labels != nil {
		return func() (*actionrec.Recognizer, error) {
			o.labels.Options = o.Options
			return actionrec.NewLabelRecognizer(c.Context, labels, o.labels.LabelOptions)
		}, err
	}
	model, err := loadModel(o.model)
	return func() (*actionrec.Recognizer, error) {
		if o.model != "" {
			return actionrec.NewRecognizer(model, o.Options)
		}
		return actionrec.NewDefaultRecognizer(c.Context, actionrec.DefaultOptions{Options: o.Options, First: model, Missing: func(err error) {
			note("No second opinion, so only the 20 bundled actions can be named: %v", err)
		}})
	}, err
}

// answerers describes the values of a result's By.
var answerers = map[string]string{learn.ByFirst: "the two-stream model", learn.BySecond: "X-CLIP, as a second opinion"}

func (o *recognizeOptions) open(c *cli.Context) (*actionrec.Recognizer, error) {
	open, err := o.opener(c)
	if err != nil {
		return nil, err
	}
	return open()
}

// byline follows a label, where two models could have answered.
func byline(by string) string {
	if by == "" {
		return ""
	}
	return "  (" + by + ")"
}
