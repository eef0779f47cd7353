package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/dataset"
	"actionrec/internal/isolate"
	"actionrec/video"
)

const inputsHelp = `An INPUT is a video, a folder of videos or of frames, or a list of them, such as a table with the header path,label.
The lists of UCF101, HMDB51, Kinetics, Something-Something and mmaction2 work as they are published.`

// inputs is how every command finds and decodes its clips.
type inputs struct {
	dataset.Options
	pool   isolate.Pool
	region actionrec.Box
	// unreadable counts the videos whose frames a table named, and that could not be opened.
	unreadable int
	noted      []string
}

func (in *inputs) flags() []cli.Flag {
	const category = "inputs"
	return []cli.Flag{
		&cli.StringFlag{Category: category, Name: "root", Usage: "a list's paths start from `DIR`", DefaultText: "the list's folder, else the current one", Destination: &in.Root},
		&cli.BoolFlag{Category: category, Name: "skip-missing", Usage: "go on without the listed clips that are absent", Destination: &in.SkipMissing},
		&cli.Float64Flag{
			Category: category, Name: "frame-rate", Value: 25, Usage: "folders of frames have `N` frames a second", Destination: &in.FrameRate,
			Action: func(c *cli.Context, rate float64) error {
				if !(rate >= dataset.MinFrameRate && rate <= dataset.MaxFrameRate) {
					return usage(c, "--frame-rate must be %v to %v", dataset.MinFrameRate, dataset.MaxFrameRate)
				}
				in.ForceFrameRate = true
				return nil
			},
		},
		regionFlag(&in.region),
		&cli.StringFlag{Category: category, Name: "label-map", Usage: "`FILE` names the classes that a list numbers", Action: func(_ *cli.Context, file string) (err error) {
			in.LabelMap, err = dataset.ReadLabelMap(file)
			return err
		}},
		timeoutFlag(&in.pool),
	}
}

func regionFlag(region *actionrec.Box) cli.Flag {
	return &cli.StringFlag{
		Category: "inputs", Name: "region", Usage: "read only the part `X,Y,W,H` of the picture, in pixels from its top left", DefaultText: "all of it",
		Action: func(c *cli.Context, text string) (err error) {
			if *region, err = video.ParseBox(text); err != nil {
				return usage(c, "--region: %v", err)
			}
			return nil
		},
	}
}

func timeoutFlag(pool *isolate.Pool) cli.Flag {
	return &cli.DurationFlag{
		Category: "inputs", Name: "timeout", Value: time.Minute, Usage: "give up on a video whose decoder is stuck for `TIME`", Destination: &pool.Patience,
		Action: func(c *cli.Context, patience time.Duration) error {
			if patience <= 0 {
				return usage(c, "--timeout must be above zero")
			}
			return nil
		},
	}
}

func (in *inputs) optionsFor(c *cli.Context, use dataset.Use) dataset.Options {
	options := in.Options
	options.Use = use
	options.FrameTimes = func(source video.Source) ([]float64, error) { return in.pool.FrameTimes(c.Context, source) }
	return options
}

func (in *inputs) sayWhatIsLeftOut(set dataset.Set) {
	for _, text := range set.Notes {
		in.noteOnce("%s", text)
	}
	if len(set.Ignored) > 0 {
		in.noteOnce("Leaving out %d files or empty folders that are not videos, such as %s.", len(set.Ignored), set.Ignored[0])
	}
	if set.Missing > 0 {
		note("Leaving out %d listed clips that are absent.", set.Missing)
	}
	for _, err := range set.Unreadable {
		complain(err)
		in.unreadable++
	}
}

func (in *inputs) read(c *cli.Context, names []string, use dataset.Use) ([]actionrec.Clip, error) {
	set, err := dataset.Read(names, in.optionsFor(c, use))
	if err != nil {
		return nil, err
	}
	in.sayWhatIsLeftOut(set)
	for i, clip := range set.Clips {
		if set.Clips[i].Region = in.region; c.IsSet("region") && video.IsBag(clip.Path) {
			return nil, usage(c, "--region is for video, and %s holds features", clip.Path)
		}
	}
	return set.Clips, nil
}

// readEach takes the names one at a time, so that a bad list or an empty folder costs only itself.
func (in *inputs) readEach(c *cli.Context, names []string) (clips []actionrec.Clip, failure error) {
	for _, name := range names {
		found, err := in.read(c, []string{name}, dataset.Everything)
		if clips = append(clips, found...); err != nil {
			complain(err)
			failure = errSomeVideos
		}
	}
	dataset.NameApart(clips)
	return clips, failure
}

func (in *inputs) readSplit(c *cli.Context, training, testing []string) (split actionrec.Split, err error) {
	if split.Train, err = in.read(c, training, dataset.Training); err == nil {
		split.Test, err = in.read(c, testing, dataset.Testing)
	}
	return split, err
}

// noteOnce is for an input that is read twice, for training and for testing.
func (in *inputs) noteOnce(format string, arguments ...any) {
	if text := fmt.Sprintf(format, arguments...); !slices.Contains(in.noted, text) {
		in.noted = append(in.noted, text)
		note("%s", text)
	}
}

// outcome is the command's error, if nothing else has failed.
func (in *inputs) outcome() error {
	if in.unreadable > 0 {
		return errSomeVideos
	}
	return nil
}

// isolate moves decoding to child processes, until stop is called.
func (in *inputs) isolate(options *actionrec.Options) (stop func()) {
	options.Decoder = in.pool.Decode
	return in.pool.Close
}

// shareAndIsolate gives all of a long-lived command's work one set of threads, networks and decoders, until stop is called.
func shareAndIsolate(options *actionrec.Options, pool *isolate.Pool) (stop func()) {
	options.Shared, options.Decoder = actionrec.NewShared(options.Threads), pool.Decode
	return func() {
		pool.Close()
		options.Shared.Close()
	}
}
