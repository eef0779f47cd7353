// Package cnn runs an ONNX network on frames or flow stacks.
package cnn

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	ort "github.com/yalue/onnxruntime_go"
)

// library is found as the binary's other libraries are, through its run path. `make CUDA=1` names another.
var library = "libonnxruntime.so.1"

var start = sync.OnceValue(func() error {
	if ort.IsInitialized() {
		return nil
	}
	ort.SetSharedLibraryPath(library)
	if err := ort.InitializeEnvironment(ort.WithLogLevelFatal()); err != nil {
		return fmt.Errorf("cannot start ONNX Runtime (`make build` installs it): %w", err)
	}
	return nil
})

// Prepare starts ONNX Runtime in the background, for a program that has other things to load first. [Open] reports any failure.
func Prepare() { go start() } //nolint:errcheck // see above

// Version starts ONNX Runtime, and returns its version.
func Version() (string, error) {
	if err := start(); err != nil {
		return "", err
	}
	return ort.GetVersion(), nil
}

// A Net is a loaded network. On the CPU each run stays on its caller's thread, so the caller
// owns the thread budget and results cannot depend on it. Runs may be concurrent.
type Net struct {
	// SecondAxis, if set, splits an image's channels over two axes, of which the first has this size. It is for a network with a time axis.
	SecondAxis int

	session *ort.DynamicAdvancedSession
	outputs int
	batcher *batcher // nil on the CPU
}

// Open loads an ONNX file, to feed the named input and read the named outputs.
func Open(path, input string, outputs []string) (*Net, error) {
	return open(path, input, outputs, func(*ort.SessionOptions) error { return nil })
}

// OpenForOneRun is [Open] for a large network whose few runs someone waits for. It leaves the weights in their
// file as they are, which loads five times as fast and runs a little slower, and spreads each run over some threads.
func OpenForOneRun(path, input string, outputs []string, threads int) (*Net, error) {
	return open(path, input, outputs, func(options *ort.SessionOptions) error {
		return errors.Join(options.SetIntraOpNumThreads(threads), options.AddSessionConfigEntry("session.disable_prepacking", "1"),
			options.AddSessionConfigEntry("session.intra_op.allow_spinning", "0"))
	})
}

func open(path, input string, outputs []string, adjust func(*ort.SessionOptions) error) (*Net, error) {
	options, err := newOptions()
	if err != nil {
		return nil, err
	}
	defer options.Destroy()
	if err := adjust(options); err != nil {
		return nil, err
	}
	session, err := ort.NewDynamicAdvancedSession(path, []string{input}, outputs, options)
	if err != nil {
		return nil, err
	}
	return &Net{session: session, outputs: len(outputs)}, nil
}

func newOptions() (*ort.SessionOptions, error) {
	if err := start(); err != nil {
		return nil, err
	}
	options, err := ort.NewSessionOptions()
	if err != nil {
		return nil, err
	}
	if err := errors.Join(options.SetIntraOpNumThreads(1), options.SetInterOpNumThreads(1)); err != nil {
		return nil, errors.Join(err, options.Destroy())
	}
	return options, nil
}

// Run returns each output, flattened, for one image or for several whose values follow one another.
func (n *Net) Run(image *Image) ([][]float32, error) {
	if n.batcher != nil {
		return n.batcher.submit(image)
	}
	return n.run(image)
}

// Shapes runs the network, and returns the shape of each output.
func (n *Net) Shapes(image *Image) (shapes [][]int, err error) {
	outputs, err := n.outputsOf(image)
	for _, output := range outputs {
		var shape []int
		for _, size := range output.GetShape() {
			shape = append(shape, int(size))
		}
		shapes, err = append(shapes, shape), errors.Join(err, output.Destroy())
	}
	return shapes, err
}

func (n *Net) outputsOf(image *Image) ([]ort.Value, error) {
	shape := ort.NewShape(int64(len(image.Values)/(image.Channels*image.Height*image.Width)), int64(image.Channels), int64(image.Height), int64(image.Width))
	if n.SecondAxis > 0 {
		shape = slices.Replace(shape, 1, 2, int64(n.SecondAxis), int64(image.Channels/n.SecondAxis))
	}
	input, err := ort.NewTensor(shape, image.Values)
	if err != nil {
		return nil, err
	}
	defer input.Destroy()
	outputs := make([]ort.Value, n.outputs)
	if err := n.session.Run([]ort.Value{input}, outputs); err != nil {
		return nil, err
	}
	return outputs, nil
}

func (n *Net) run(image *Image) ([][]float32, error) {
	outputs, err := n.outputsOf(image)
	if err != nil {
		return nil, err
	}
	features := make([][]float32, n.outputs)
	for i, output := range outputs {
		if tensor, ok := output.(*ort.Tensor[float32]); ok {
			features[i] = slices.Clone(tensor.GetData())
		} else {
			err = errors.New("a layer is not a tensor of 32-bit floats")
		}
		err = errors.Join(err, output.Destroy())
	}
	return features, err
}

// Close frees the network. No run may be under way.
func (n *Net) Close() { _ = n.session.Destroy() }
