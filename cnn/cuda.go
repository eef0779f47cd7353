package cnn

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"sync"

	ort "github.com/yalue/onnxruntime_go"

	"actionrec/internal/cuda"
	"actionrec/internal/onnx"
)

// CheckCUDA reports why networks cannot run on an NVIDIA GPU. It loads a tiny graph there, once.
func CheckCUDA() error { return checkCUDA() }

var checkCUDA = sync.OnceValue(func() error {
	var graph bytes.Buffer
	w := onnx.Begin(onnx.Files{Model: &graph}, "in", 1)
	w.Output(w.Node("Relu", "out", []string{"in"}))
	options, err := newOptions()
	if err != nil {
		return err
	}
	defer options.Destroy()
	var session *ort.DynamicAdvancedSession
	if err = errors.Join(w.Flush(), addCUDA(options)); err == nil {
		session, err = ort.NewDynamicAdvancedSessionWithONNXData(graph.Bytes(), []string{"in"}, []string{"out"}, options)
	}
	if err != nil {
		return fmt.Errorf("%w: %s", cuda.ErrUnavailable, reasonForNoCUDA(err.Error()))
	}
	return session.Destroy()
})

func reasonForNoCUDA(message string) string {
	for _, known := range [][2]string{
		{"not enabled in this build", "this build's ONNX Runtime is for the CPU; `make build CUDA=1` installs the other. `--flow-device cuda` works with either"},
		{"libcuda.so", "no NVIDIA driver is installed"},
		{"driver version is insufficient", "the NVIDIA driver is absent, or too old for CUDA 12"},
		{"no CUDA-capable device", "the driver shows no GPU; check `nvidia-smi` and CUDA_VISIBLE_DEVICES"},
	} {
		if strings.Contains(message, known[0]) {
			return known[1]
		}
	}
	return message
}

func addCUDA(options *ort.SessionOptions) error {
	provider, err := ort.NewCUDAProviderOptions()
	if err != nil {
		return err
	}
	// TF32 would round the features, and a search for the quickest algorithms could choose others in each run.
	err = provider.Update(map[string]string{"use_tf32": "0", "cudnn_conv_algo_search": "HEURISTIC"})
	if err == nil {
		err = options.AppendExecutionProviderCUDA(provider)
	}
	return errors.Join(err, provider.Destroy())
}

// OpenCUDA is [Open] on the first visible GPU. Runs of single images that wait at the same time go
// together, in batches of one size, so the network must treat each image on its own unless batch is 1.
func OpenCUDA(path, input string, outputs []string, batch int) (*Net, error) {
	if err := CheckCUDA(); err != nil {
		return nil, err
	}
	net, err := open(path, input, outputs, addCUDA)
	if err == nil {
		net.batcher = newBatcher(batch, net.run)
	}
	return net, err
}
