// Package engine holds what all the work of a process shares: its threads, its decoder and its loaded networks.
package engine

import (
	"cmp"
	"fmt"

	"actionrec/cnn"
	"actionrec/decode"
	"actionrec/flow"
	"actionrec/models"
	"actionrec/recipe"
	"actionrec/video"
)

// Options say what the pipeline may use. The zero value uses every core and the user's cache of networks.
type Options struct {
	Threads int
	Store   models.Store
	// Decoder is [decode.InProcess] unless set.
	Decoder video.Decoder
	// Features is a folder to keep features in and reuse them from, such as one that extracting filled. Empty keeps none.
	Features string
	// FeatureLimit, if set, is the most bytes to keep there. Past it the least recently used go, but never what extracting wrote.
	FeatureLimit int64
	// AnyFeatures accepts such a folder even where it holds none of the recipe's streams, which is otherwise taken for a mistake.
	AnyFeatures bool
	// FlowDevice and CNNDevice say where flow and the networks run: see [Options.CheckDevices].
	FlowDevice, CNNDevice Device
	// Shared, if set, gives the threads and the loaded networks.
	Shared *Shared
}

// A Device is where a stage runs. The zero value is the [CPU].
type Device string

// The devices.
const (
	CPU  Device = "cpu"
	CUDA Device = "cuda" // the first visible NVIDIA GPU
)

// Validate reports a name that is no device's.
func (d Device) Validate() error {
	if d != "" && d != CPU && d != CUDA {
		return fmt.Errorf("no device %q: choose %s or %s", d, CPU, CUDA)
	}
	return nil
}

// CheckDevices reports a device that cannot be used. Nothing ever falls back to another.
func (o Options) CheckDevices() error {
	err := cmp.Or(o.FlowDevice.Validate(), o.CNNDevice.Validate())
	if err == nil && o.FlowDevice == CUDA {
		_, err = flow.OpenGPU() // it holds nothing until it is used
	}
	if err == nil && o.CNNDevice == CUDA {
		err = cnn.CheckCUDA()
	}
	return err
}

// An Engine is options that are ready for use. Its Shared and its Decoder are set.
type Engine struct {
	Options
	ownsShared bool
	hurried    bool
}

// New checks the devices.
func New(options Options) (*Engine, error) {
	e := &Engine{Options: options, ownsShared: options.Shared == nil}
	if e.ownsShared {
		e.Shared = NewShared(e.Threads)
	}
	if e.Threads = e.Shared.Threads(); e.Decoder == nil {
		e.Decoder = decode.InProcess
	}
	return e, options.CheckDevices()
}

// Hurried returns an engine on the same threads whose networks are opened by [cnn.OpenForOneRun].
func (e *Engine) Hurried() *Engine { return &Engine{Options: e.Options, hurried: true} }

// Close frees the networks, unless they are the caller's [Shared] ones. No work may be under way.
func (e *Engine) Close() {
	if e.ownsShared {
		e.Shared.Close()
	}
}

// AsRun returns a recipe as the devices run it, which is what its features must be stored under.
func (e *Engine) AsRun(r recipe.Recipe) recipe.Recipe {
	if e.CNNDevice == CUDA {
		return r.InFloat()
	}
	return r
}
