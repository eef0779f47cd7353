package main

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/dataset"
)

// officialSplits are the flags that choose UCF101's or HMDB51's splits.
type officialSplits struct {
	dir    string
	number int
}

func (o *officialSplits) flags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "splits", Usage: "train and test on the official splits of UCF101 or HMDB51 in `DIR`", Destination: &o.dir},
		&cli.IntFlag{Name: "split", Usage: "run only split `N`", DefaultText: "all", Destination: &o.number, Action: atLeastOne("split")},
	}
}

// fits reports whether the arguments suit the flags.
func (o *officialSplits) fits(c *cli.Context) bool {
	return (o.dir != "" && c.NArg() == 1) || (o.dir == "" && o.number == 0 && c.Args().Present())
}

// each reads the chosen splits of the videos in the folder that the command names.
func (o *officialSplits) each(c *cli.Context, in *inputs, use func(name string, split actionrec.Split) error) error {
	all, err := dataset.FindSplits(o.dir)
	if err != nil {
		return err
	}
	in.Root = c.Args().First()
	unrun := fmt.Errorf("%s: has no split %d", o.dir, o.number)
	for _, lists := range all {
		if o.number != 0 && o.number != lists.Number {
			continue
		}
		name, split := fmt.Sprint("split ", lists.Number), actionrec.Split{Official: true}
		if split.Test, err = in.read(c, lists.Test, dataset.Testing); errors.Is(err, dataset.ErrAbsent) && in.SkipMissing {
			if note("Leaving out %s: none of its test clips is present.", name); unrun != nil {
				unrun = err
			}
			continue
		} else if err != nil {
			return err
		}
		if split.Train, unrun = in.read(c, lists.Train, dataset.Training); unrun == nil {
			unrun = use(name, split)
		}
		if unrun != nil {
			return fmt.Errorf("%s: %w", name, unrun)
		}
	}
	return unrun
}
