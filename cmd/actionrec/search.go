package main

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/cnn"
	"actionrec/internal/answer"
	"actionrec/internal/dataset"
	"actionrec/internal/env"
	"actionrec/internal/media"
)

type searchOptions struct {
	actionrec.SearchOptions
	inputs    inputs
	like      cli.StringSlice
	top       int
	json, csv bool
	sheet     string
}

func searchCommand() *cli.Command {
	var o searchOptions
	return &cli.Command{
		Name:      "search",
		Usage:     "find the moments that fit some words, or that are like an example",
		ArgsUsage: `"WORDS" INPUT... | --like VIDEO INPUT...`,
		Description: "The first search of a video indexes it into the feature cache, and later ones are quick. It needs X-CLIP,\n" +
			"which downloads once: 507 MB, and 279 MB more for words of your own.\n" + inputsHelp,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringSliceFlag{Name: "like", Usage: "look for the action in `VIDEO`, by its look and its motion; it may be repeated", Destination: &o.like},
			&cli.IntFlag{Name: "top", Value: 10, Usage: "show the best `N` hits", Destination: &o.top, Action: atLeastOne("top")},
			&cli.BoolFlag{Name: "json", Usage: "print one JSON object a line", Destination: &o.json},
			&cli.BoolFlag{Name: "csv", Usage: "print a table for a spreadsheet", Destination: &o.csv},
			&cli.StringFlag{Name: "sheet", Usage: "draw the hits in the PNG `FILE`", Destination: &o.sheet},
		}, pipelineFlags(&o.Options), o.inputs.flags()),
		Action: func(c *cli.Context) error {
			query, names, err := o.query(c)
			if err == nil && c.IsSet("sheet") {
				err = media.SheetFile.Check(o.sheet)
			}
			if err != nil {
				return err
			}
			return o.run(c, query, names)
		},
	}
}

// query also returns the inputs to search.
func (o *searchOptions) query(c *cli.Context) (query actionrec.Query, names []string, err error) {
	names = c.Args().Slice()
	switch {
	case o.json && o.csv:
		return query, nil, usage(c, "choose one of --json and --csv")
	case c.IsSet("like") && len(names) > 0:
		examples, err := dataset.Read(o.like.Value(), o.inputs.Options)
		return actionrec.Query{Like: examples.Clips}, names, err
	case len(names) < 2:
		return query, nil, usage(c, "give some words in quotes, or --like VIDEO, and then the videos to search")
	}
	if info, err := os.Stat(names[0]); err == nil && (strings.ContainsAny(names[0], "./") || !exists(names[len(names)-1])) {
		return query, nil, usage(c, "the words come first, and %s is a path; to search by an example, use --like", info.Name())
	}
	if strings.TrimSpace(names[0]) == "" {
		return query, nil, usage(c, "there are no words to search for")
	}
	return actionrec.Query{Words: names[0]}, names[1:], nil
}

func (o *searchOptions) run(c *cli.Context, query actionrec.Query, names []string) (err error) {
	cnn.Prepare()
	clips, failure := o.inputs.readEach(c, names)
	if len(clips) == 0 {
		return failure
	}
	if o.FeatureLimit, err = env.FeatureLimit(); err != nil {
		return err
	}
	if o.Features, err = env.Features(); err != nil {
		note("The index will not be kept for the next search: %v", err)
		o.Features = ""
	}
	defer o.inputs.isolate(&o.Options)()
	o.Shared = actionrec.NewShared(o.Threads) // left open, since the process ends sooner than the networks can be freed
	o.Progress, o.Skip = shareProgress("indexing"), func(err error) {
		complain(err)
		failure = errSomeVideos
	}
	hits, err := actionrec.Search(c.Context, query, clips, o.SearchOptions)
	if err != nil {
		return err
	}
	hits = hits[:min(o.top, len(hits))]
	if err := o.print(os.Stdout, hits); err != nil {
		return err
	}
	if len(hits) == 0 {
		note("There are no hits: every video is blank, or could not be read.")
	} else if c.IsSet("sheet") {
		err = actionrec.SaveHits(c.Context, o.sheet, plain(cmp.Or(query.Words, "like "+strings.Join(o.like.Value(), ", "))), hits, o.Options)
	}
	return cmp.Or(err, failure, o.inputs.outcome())
}

func (o *searchOptions) print(out io.Writer, hits []actionrec.Hit) (err error) {
	if o.csv {
		return answer.WriteHits(out, hits)
	}
	for i := 0; err == nil && i < len(hits); i++ {
		if hit := hits[i]; o.json {
			err = answer.WriteLine(out, hit)
		} else {
			_, err = fmt.Fprintf(out, "%.2f  %s  %s  %s\n", hit.Score, clock(hit.Start), clock(hit.End), plain(hit.Video))
		}
	}
	return err
}

// shareProgress is [stageProgress] for work that is not counted, and that starts at 0 if there is any.
func shareProgress(stage string) func(done float64) {
	var bar *progressbar.ProgressBar
	var began, told time.Time
	return func(done float64) {
		if bar == nil {
			bar, began, told = newBar(stage, 1000), time.Now(), time.Now()
			if !onTerminal() {
				note("%s: started", stage)
			}
		}
		_ = bar.Set(int(math.Round(1000 * done))) // a bar that cannot be drawn is no reason to stop
		if !onTerminal() && done > 0 && time.Since(told) > 10*time.Second {
			told = time.Now()
			note("%s: %.0f%%, %v left", stage, 100*done, time.Duration(float64(told.Sub(began))*(1-done)/done).Round(time.Second))
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
