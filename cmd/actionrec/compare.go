package main

import (
	"cmp"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/dataset"
	"actionrec/internal/report"
)

// compare is eval with several models.
func (o *evalOptions) compare(c *cli.Context, names []string) error {
	clips, err := o.inputs.read(c, c.Args().Slice(), dataset.Testing)
	if err == nil && o.out != "" {
		err = report.PrepareComparisonFolder(o.out, c.Args().Slice(), len(names))
	}
	models := make([]*actionrec.Model, len(names))
	for i := 0; err == nil && i < len(names); i++ {
		if models[i], err = loadModel(names[i]); err == nil {
			if err = models[i].CheckTests(clips); err != nil {
				err = fmt.Errorf("%s: %w", names[i], err)
			}
		}
	}
	if err != nil {
		return err
	}
	stop, err := o.start()
	if err != nil {
		return err
	}
	defer stop()
	var scores []report.Scores
	for i, model := range models {
		predictions, err := actionrec.Evaluate(c.Context, model, clips, o.TrainOptions)
		if err != nil || len(predictions) == 0 {
			return cmp.Or(err, fmt.Errorf("%s: no clip could be tested", names[i]))
		}
		scores = append(scores, report.Score(names[i], predictions))
	}
	comparison := report.Compare(scores)
	if o.json {
		err = comparison.WriteJSON(os.Stdout)
	} else {
		printComparison(comparison)
	}
	if err == nil && o.out != "" {
		err = comparison.Save(o.out)
	}
	return cmp.Or(err, o.outcome())
}

func printComparison(c report.Comparison) {
	for _, scores := range c.Models {
		printScores(report.New([]report.Scores{scores}))
	}
	// Even a lead in every one of fewer groups comes about by chance more than 1 time in 20.
	const fewestGroups = 6
	for _, d := range c.Differences {
		verdict := "more than chance"
		if d.Groups < fewestGroups {
			verdict = "too few groups to tell"
		} else if !d.Significant {
			verdict = "could be chance"
		}
		fmt.Printf("%s against %s: %+.1f points of top-1, %s (p = %.2g over %d groups; %d clips are right for the first alone, and %d for the second).\n",
			plain(d.First), plain(d.Second), 100*d.Top1, verdict, d.P, d.Groups, d.OnlyFirst, d.OnlySecond)
	}
}
