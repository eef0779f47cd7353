package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/dataset"
	"actionrec/internal/zeroshot"
)

// labelFlags ask for the user's own words to be ranked, in place of a model's classes.
type labelFlags struct {
	actionrec.LabelOptions
	lists          cli.StringSlice
	file, labelSet string
	given          bool
}

const kinetics400 = "kinetics400"

func (l *labelFlags) flags() []cli.Flag {
	const category = "labels, with no training (downloads up to 786 MB once)"
	return []cli.Flag{
		&cli.StringSliceFlag{Category: category, Name: "labels", Usage: "rank these English `WORDS`, with commas or semicolons between", Destination: &l.lists},
		&cli.StringFlag{Category: category, Name: "labels-file", Usage: "rank the labels in `FILE`: one a line, a CSV column or a JSON list", Destination: &l.file},
		&cli.StringFlag{Category: category, Name: "vocabulary", Usage: "rank the classes of `NAME`: " + kinetics400, Destination: &l.labelSet},
		&cli.BoolFlag{Category: category, Name: "float", Usage: "run the network in float, not 8 bits", Destination: &l.Float},
		&cli.BoolFlag{Category: category, Name: "prompts", Usage: "adapt the labels to each video, as the published model does", Destination: &l.Prompts},
	}
}

// read returns nil where none are asked for.
func (l *labelFlags) read(c *cli.Context) (labels []string, err error) {
	switch sources := countSet(c, "labels", "labels-file", "vocabulary"); {
	case sources+countSet(c, "model") > 1:
		return nil, usage(c, "choose one of --model, --labels, --labels-file and --vocabulary")
	case sources == 0 && countSet(c, "float", "prompts") > 0:
		return nil, usage(c, "--float and --prompts go with labels; a model carries its own recipe")
	case sources == 0:
		return nil, nil
	}
	switch l.given = true; {
	case c.IsSet("labels-file"):
		if labels, err = dataset.ReadLabels(l.file); err == nil {
			err = zeroshot.CheckLabels(labels)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", l.file, err)
		}
		return labels, nil
	case c.IsSet("vocabulary") && !strings.EqualFold(strings.ReplaceAll(l.labelSet, "-", ""), kinetics400):
		return nil, usage(c, "no vocabulary %q: the only one is %s", l.labelSet, kinetics400)
	case c.IsSet("vocabulary"):
		return actionrec.Kinetics400(), nil
	}
	for _, list := range l.lists.Value() {
		if info, err := os.Stat(list); err == nil && info.Mode().IsRegular() && filepath.Ext(list) != "" {
			return nil, usage(c, "--labels takes words, and %s is a file; use --labels-file", list)
		}
		some, err := dataset.SplitLabels(list)
		if err != nil {
			return nil, usage(c, "--labels: %v", err)
		}
		labels = append(labels, some...)
	}
	if err := zeroshot.CheckLabels(labels); err != nil {
		return nil, usage(c, "--labels: %v", err)
	}
	return labels, nil
}
