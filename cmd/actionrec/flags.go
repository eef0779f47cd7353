package main

import (
	"os"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/learn"
	"actionrec/models"
)

// thisMachine is the category of the flags for threads, devices and folders.
const thisMachine = "this machine"

func storeFlag(store *models.Store) cli.Flag {
	store.Progress = downloadProgress
	return &cli.StringFlag{Category: thisMachine, Name: "models-dir", Usage: "keep network weights in `DIR`", Destination: &store.Dir}
}

func pipelineFlags(options *actionrec.Options) []cli.Flag {
	return append(deviceFlags(options),
		&cli.IntFlag{Category: thisMachine, Name: "threads", Usage: "use at most `N` threads", DefaultText: "every core", Destination: &options.Threads, Action: atLeastOne("threads")},
		storeFlag(&options.Store),
	)
}

func modelFlag(path *string, help string) *cli.StringFlag {
	return &cli.StringFlag{
		Name: "model", Aliases: []string{"m"}, Usage: help, DefaultText: "the bundled model", Destination: path,
		Action: func(c *cli.Context, path string) error {
			if path == "" {
				return usage(c, "--model is empty")
			}
			return nil
		},
	}
}

// loadModel takes the bundled model's name to mean that model, unless a file has it.
func loadModel(path string) (*actionrec.Model, error) {
	if info, err := os.Stat(path); path == "" || (path == learn.ByFirst && (err != nil || info.IsDir())) {
		return actionrec.Bundled()
	}
	return actionrec.LoadModel(path)
}

func countSet(c *cli.Context, flags ...string) (count int) {
	for _, flag := range flags {
		if c.IsSet(flag) {
			count++
		}
	}
	return count
}

func atLeastOne(flag string) func(*cli.Context, int) error {
	return func(c *cli.Context, value int) error {
		if value < 1 {
			return usage(c, "--%s must be at least 1", flag)
		}
		return nil
	}
}
