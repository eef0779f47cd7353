package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/urfave/cli/v2"

	"actionrec"
	"actionrec/internal/describe"
	"actionrec/internal/engine"
	"actionrec/models"
)

func modelsCommand() *cli.Command {
	var store models.Store
	return &cli.Command{
		Name:   "models",
		Usage:  "list, download and import networks, and describe a trained model",
		Action: needsSubcommand,
		Subcommands: []*cli.Command{{
			Name:   "list",
			Usage:  "show the built-in and imported networks",
			Flags:  []cli.Flag{storeFlag(&store)},
			Action: func(*cli.Context) error { return listNetworks(store) },
		}, {
			Name:      "pull",
			Usage:     "download and check networks, by default those that classify needs with no flags",
			ArgsUsage: "[NAME...]",
			Flags:     []cli.Flag{storeFlag(&store)},
			Action:    func(c *cli.Context) error { return pullNetworks(c.Context, store, c.Args().Slice()) },
		}, importCommand(&store), infoCommand()},
	}
}

func infoCommand() *cli.Command {
	return &cli.Command{
		Name:      "info",
		Usage:     "show a model's classes, clips, accuracy, recipe and networks; by default the bundled one's",
		ArgsUsage: "[FILE]",
		Flags:     []cli.Flag{&cli.BoolFlag{Name: "json", Usage: "print one JSON object"}},
		Action: func(c *cli.Context) error {
			if c.NArg() > 1 {
				return usage(c, "name one model")
			}
			model, err := loadModel(c.Args().First())
			if err != nil {
				return err
			}
			if c.Bool("json") {
				return json.NewEncoder(os.Stdout).Encode(describe.Of(model))
			}
			for _, line := range describe.Of(model).Lines() {
				fmt.Println(plain(line))
			}
			return nil
		},
	}
}

func listNetworks(store models.Store) error {
	imported, err := store.Imported()
	if err != nil {
		return err
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "NAME\tPRESENT\tCHANNELS\tLAYERS\tSOURCE")
	row := func(n models.Network, source string) {
		present := "no"
		if store.Has(n) {
			present = "yes"
		} else if store.Has(n, n.Layers[0]) {
			present = "vision"
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", n.Name, present, n.Channels, plain(strings.Join(n.Layers, " ")), source)
	}
	for _, listed := range models.Catalogue() {
		row(listed.Network, fmt.Sprintf("%s, %d MB", listed.Repository, listed.Megabytes))
	}
	for _, n := range imported {
		row(n, "imported "+n.Format)
	}
	return table.Flush()
}

func pullNetworks(ctx context.Context, store models.Store, names []string) error {
	if len(names) == 0 {
		return pullDefault(ctx, store)
	}
	for _, name := range names {
		n, err := store.Find(ctx, name)
		if err != nil {
			return err
		}
		if _, err := store.Weights(ctx, n); err != nil {
			return err
		}
		if name == models.XCLIP {
			if _, err := store.Tokenizer(ctx); err != nil {
				return err
			}
		}
		path, err := store.Path(n)
		if err != nil {
			return err
		}
		fmt.Printf("%s: %s\n", name, plain(path))
	}
	return nil
}

// pullDefault fetches all that `classify` may need with no flags, which of X-CLIP is only the vision network.
func pullDefault(ctx context.Context, store models.Store) error {
	var names []string
	for _, stream := range actionrec.DefaultRecipe().Streams {
		if stream.Network.Name != "" {
			names = append(names, stream.Network.Name)
		}
	}
	if err := pullNetworks(ctx, store, names); err != nil {
		return err
	}
	xclip, _ := models.Listed(models.XCLIP)
	if _, err := store.Weights(ctx, xclip.Network, models.XCLIPVideo); err != nil {
		return err
	}
	path, err := store.Path(xclip.Network)
	fmt.Printf("%s, for second opinions: %s\n", xclip.Name, plain(filepath.Dir(path)))
	return err
}

func importCommand(store *models.Store) *cli.Command {
	var spec engine.Import
	numbers := func(name, help, fallback string, dst *[]float32) cli.Flag {
		return &cli.StringFlag{Name: name, Usage: help, DefaultText: fallback, Action: func(c *cli.Context, list string) error {
			for field := range strings.SplitSeq(list, ",") {
				value, err := strconv.ParseFloat(strings.TrimSpace(field), 32)
				if err != nil {
					return usage(c, "--%s takes numbers with commas between them, not %q", name, field)
				}
				*dst = append(*dst, float32(value))
			}
			return nil
		}}
	}
	const imageNetOr128 = "ImageNet's for frames, 128 for flow"
	return &cli.Command{
		Name:      "import",
		Usage:     "add your own ONNX network, or a ResNet or VGG-16 in safetensors",
		ArgsUsage: "NAME FILE",
		Description: `A network with 3 input channels reads frames, and one with 2N reads N pairs of flow.
A video network, whose input has a time axis before or after its 3 or 2 channels, reads a snippet round each sample.
Each channel's values, from 0 to 255, become (value - mean) / std.`,
		Flags: []cli.Flag{
			&cli.StringSliceFlag{Name: "layer", Usage: "offer the layer or ONNX tensor `NAME`; the first is the default", DefaultText: "all layers, or the graph's outputs"},
			numbers("mean", "one `NUMBER`, or one for each channel with commas between", imageNetOr128, &spec.Mean),
			numbers("std", "one `NUMBER`, or one for each channel with commas between", imageNetOr128, &spec.Std),
			&cli.BoolFlag{Name: "bgr", Usage: "frames are blue, green, red, as for Caffe; --mean and --std follow that order", Destination: &spec.BGR},
			&cli.IntFlag{Name: "size", Usage: "`SIDE` of the input, where an ONNX graph leaves it open", DefaultText: "224", Destination: &spec.Size},
			&cli.IntFlag{Name: "length", Usage: "a video network reads `N` frames, where its graph leaves that open", DefaultText: "16", Destination: &spec.Length},
			&cli.IntFlag{Name: "stride", Usage: "a video network reads every `N`th frame", DefaultText: "1", Destination: &spec.Stride},
			storeFlag(store),
		},
		Action: func(c *cli.Context) error {
			if c.NArg() != 2 || (exists(c.Args().Get(0)) && !exists(c.Args().Get(1))) {
				return usage(c, "give a name for the network, and then its file")
			}
			spec.Name, spec.Path, spec.Layers = c.Args().Get(0), c.Args().Get(1), c.StringSlice("layer")
			n, err := engine.ImportNetwork(spec, *store)
			if err != nil {
				return err
			}
			flag := "--flow"
			if n.Channels == 3 {
				flag = "--frames"
			}
			fmt.Printf("Imported %s, with layers %s.\n", n.Name, plain(strings.Join(n.Layers, ", ")))
			describeSnippet(n)
			fmt.Printf("Use it with `actionrec train %s %s DIR -o my.model`.\n", flag, n.Name)
			return nil
		},
	}
}

// describeSnippet shows what was worked out from a video network's graph, so that a wrong guess is seen.
func describeSnippet(n models.Network) {
	if n.Snippet.Length > 0 {
		fmt.Printf("It reads %d frames of %dx%d at a stride of %d.\n", n.Snippet.Length, n.Width, n.Height, n.Snippet.Stride)
	}
	for _, layer := range n.Layers {
		if average, needed := n.Averages[layer]; needed {
			fmt.Printf("Layer %s is averaged to %d features.\n", plain(layer), average.Features)
		}
	}
}
