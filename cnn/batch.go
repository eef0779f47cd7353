package cnn

import (
	"fmt"
	"slices"
	"strings"

	"actionrec/internal/batch"
)

// gpuLanes lets one batch be gathered and copied while another is computed.
const gpuLanes = 2

// A batcher runs together the inputs that came while the last ones ran. It pads every batch to one
// size, because ONNX Runtime plans each convolution again whenever the input's shape changes.
type batcher struct {
	run    func(*Image) ([][]float32, error)
	queue  *batch.Queue[*request]
	joined [gpuLanes][]float32
}

type request struct {
	image  *Image
	layers [][]float32
}

func newBatcher(size int, run func(*Image) ([][]float32, error)) *batcher {
	b := &batcher{run: run}
	b.queue = batch.NewQueue(gpuLanes, size, func(r *request) (any, int) {
		return [...]int{r.image.Height, r.image.Width, len(r.image.Values)}, 1
	}, b.runBatch)
	return b
}

func (b *batcher) submit(image *Image) ([][]float32, error) {
	own := &request{image: image}
	err := b.queue.Do(own)
	return own.layers, err
}

func (b *batcher) runBatch(requests batch.Batch[*request]) error {
	joined := *requests.Jobs[0].image
	each := len(joined.Values)
	// Earlier inputs serve as the padding.
	joined.Values = slices.Grow(b.joined[requests.Lane][:0], requests.Limit*each)[:requests.Limit*each]
	b.joined[requests.Lane] = joined.Values
	for i, r := range requests.Jobs {
		copy(joined.Values[i*each:], r.image.Values)
	}
	layers, err := b.run(&joined)
	if isOutOfMemory(err) {
		return fmt.Errorf("%w: %w", batch.ErrOutOfMemory, err)
	}
	for _, values := range layers {
		length := len(values) / requests.Limit
		for i, r := range requests.Jobs {
			r.layers = append(r.layers, slices.Clone(values[i*length:][:length]))
		}
	}
	return err
}

func isOutOfMemory(err error) bool {
	return err != nil && slices.ContainsFunc([]string{"out of memory", "Failed to allocate", "ALLOC_FAILED"}, func(sign string) bool {
		return strings.Contains(err.Error(), sign)
	})
}
