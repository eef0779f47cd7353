package cnn

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

func TestBatchesHaveOneSizeThatShrinksUntilItFitsAndKeepEachAnswer(t *testing.T) {
	var fits atomic.Int32
	fits.Store(5)
	b := newBatcher(32, func(batch *Image) ([][]float32, error) {
		size := len(batch.Values) / batch.Width
		if size > int(fits.Load()) {
			return nil, errors.New("CUDA failure 2: out of memory")
		}
		if size != 4 {
			t.Errorf("a batch of %d", size)
		}
		return [][]float32{batch.Values, batch.Values}, nil
	})
	var all sync.WaitGroup
	for i := range 41 {
		all.Go(func() {
			values := slices.Repeat([]float32{float32(i)}, 2+i%2)
			if layers, err := b.submit(&Image{1, 1, len(values), values}); err != nil || len(layers) != 2 || !slices.Equal(layers[1], values) {
				t.Errorf("image %d: %v, %v", i, layers, err)
			}
		})
	}
	all.Wait()
	fits.Store(0)
	if _, err := b.submit(&Image{1, 1, 1, []float32{0}}); err == nil {
		t.Error("one image that does not fit must fail")
	}
}
