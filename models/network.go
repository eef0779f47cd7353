// Package models knows which networks exist. It fetches and checks their weights,
// builds ONNX graphs from them, and holds the bundled classifier. It needs no native library.
package models

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"
)

// The formats of weights.
const (
	Safetensors = "safetensors" // a ResNet or a VGG-16, with timm's or torchvision's tensor names
	ONNX        = "onnx"        // any graph that takes one batch of float images, or of snippets
)

// GraphInput names the input of every graph built from safetensors.
const GraphInput = "input"

// A Network is a set of weights, and the way to feed them.
type Network struct {
	Name     string
	Imported bool `json:",omitempty"`
	Format   string
	Digest   string   // SHA-256 of the weights, in hex
	Input    string   // name of the input tensor
	Layers   []string // those that can be read, the default first

	Channels int
	// Width and Height are zero where the network takes any size.
	Width, Height int `json:",omitempty"`
	// Each channel's values, from 0 to 255, become (value - Mean) / Std.
	// Both have one number for all channels, or one for each.
	Mean, Std []float32
	BGR       bool `json:",omitempty"`
	// Window, if not zero, is how many consecutive samples the network takes at once.
	Window int `json:",omitempty"`
	// Snippet is set for a network whose input has a time axis. Channels are then those of one frame.
	Snippet Snippet `json:",omitzero"`
	// Averages are for those layers of such a network that have axes of time, space or tokens.
	Averages map[string]Average `json:",omitempty"`
	// FlowPreset names the solver whose flow an imported network expects. It is "opencv" where empty.
	FlowPreset string `json:",omitzero"`
}

// InputChannels is how many planes the network takes for one sample.
func (n Network) InputChannels() int { return n.Channels * max(n.Snippet.Length, 1) }

// A Listing is a network that can be downloaded.
type Listing struct {
	Network
	Repository string // on huggingface.co
	Commit     string // of the repository, or empty where none is known
	Megabytes  int
}

func listing(name, repository, commit string, megabytes int, digest string, layers []string, side int) Listing {
	return Listing{Network{
		Name: name, Format: Safetensors, Digest: digest, Input: GraphInput, Layers: layers,
		Channels: 3, Width: side, Height: side, Mean: ImageNetMean(), Std: ImageNetStd(),
	}, repository, commit, megabytes}
}

// ImageNetMean returns the usual mean of red, green and blue, from 0 to 255.
func ImageNetMean() []float32 { return []float32{123.675, 116.28, 103.53} }

// ImageNetStd returns the deviations that go with [ImageNetMean].
func ImageNetStd() []float32 { return []float32{58.395, 57.12, 57.375} }

// Catalogue lists the networks that can be downloaded.
func Catalogue() []Listing {
	xclip := listing(XCLIP, "microsoft/xclip-base-patch32", "a2e27a78a2b5d802e894b8a1ef14f3a8ce490963", 786, "abf286e8cdd0612761c3e42d3a55eca998382dfa67a04a0f3fdcdfa4f150cdbb", []string{XCLIPFrames, XCLIPVideo, XCLIPPatches}, xclipSide)
	xclip.Window = XCLIPWindow
	return []Listing{
		listing("resnet18", "timm/resnet18.a1_in1k", "491b427b45c94c7fb0e78b5474cc919aff584bbf", 47, "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612", resnetLayers(), 0),
		listing("resnet50", "timm/resnet50.tv_in1k", "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa", 102, "5d061a3c593d795bfe682d9b152bafbcf550579873492def3515b46db1189888", resnetLayers(), 0),
		// No commit or digest is known for this one. Store.Find takes the digest of the first download.
		listing("resnet152", "timm/resnet152.tv_in1k", "", 241, "", resnetLayers(), 0),
		listing("vgg16", "timm/vgg16.tv_in1k", "b8d8aa2dd860af9233c8c67385a8097fd6c35d3f", 553, "57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8", vggLayers(), vggSide),
		xclip,
	}
}

// Listed finds a network of the catalogue.
func Listed(name string) (Listing, bool) {
	all := Catalogue()
	if i := slices.IndexFunc(all, func(l Listing) bool { return l.Name == name }); i >= 0 {
		return all[i], true
	}
	return Listing{}, false
}

// Names and digests become file names.
var (
	nameLetters = regexp.MustCompile(`^[\pL\pN][\pL\pN\pM._-]*$`)
	validDigest = regexp.MustCompile(`^[0-9a-f]{64}$`)
)

// validName counts apart from the pattern, where a repeat of every letter would take 13 ms to compile.
func validName(name string) bool {
	return nameLetters.MatchString(name) && utf8.RuneCountInString(name) <= 64
}

// Limits of a network's input.
const (
	MaxChannels = 128 // a stack of 64 pairs
	MaxSide     = 640
)

// Validate reports a description that cannot be run.
func (n Network) Validate() error {
	builtIn, listed := Listed(n.Name)
	fits := func(values []float32) bool { return len(values) == 1 || len(values) == n.Channels }
	var err error
	switch {
	case !validName(n.Name):
		err = errors.New("a name is at most 64 letters, digits, dots, dashes and underscores, and starts with a letter or digit")
	case n.Imported && n.Name == "none":
		err = errors.New("that name is built-in")
	case !n.Imported && !listed:
		err = errors.New("this release has no such network")
	case (n.Imported && n.Window != 0) || (!n.Imported && n.Window != builtIn.Window):
		err = errors.New("its window is not valid")
	case !validDigest.MatchString(n.Digest) || (n.Format != Safetensors && n.Format != ONNX):
		err = errors.New("its digest or format is not valid")
	case len(n.Layers) == 0:
		err = errors.New("it has no layer to read")
	case n.Channels < 1 || n.Channels > MaxChannels:
		err = fmt.Errorf("it has %d input channels, and the limit is %d", n.Channels, MaxChannels)
	case (n.Width != 0 || n.Height != 0) && (min(n.Width, n.Height) < 16 || max(n.Width, n.Height) > MaxSide):
		err = fmt.Errorf("it takes %dx%d images, and each side must be 16 to %d px", n.Width, n.Height, MaxSide)
	case !fits(n.Mean) || !fits(n.Std):
		err = fmt.Errorf("the mean and the deviation each need 1 number or %d", n.Channels)
	case !(slices.Min(n.Std) > 0 && slices.Max(n.Std) < 1e6 && max(slices.Max(n.Mean), -slices.Min(n.Mean)) < 1e6):
		err = errors.New("the deviation must be above zero, and it and the mean under a million")
	case n.Snippet != Snippet{} && (n.Format != ONNX || n.Width == 0):
		err = errors.New("only an ONNX graph of a known size can have a time axis")
	default:
		if err = n.Snippet.validate(n.Channels); err == nil {
			return nil
		}
	}
	return fmt.Errorf("network %q: %w", n.Name, err)
}
