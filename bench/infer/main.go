// Command infer runs a network as the pipeline does, for bench/inference.py: in 8 bits, an image on each core.
//
// Usage: infer NETWORK. It reads float32 images of 3x224x224 on standard input. It writes the
// seconds that an image takes (float64, the best pass in three seconds), then their features (float32).
package main

import (
	"context"
	"encoding/binary"
	"io"
	"log"
	"math"
	"os"
	"runtime"
	"slices"
	"time"

	"actionrec/cnn"
	"actionrec/internal/parallel"
	"actionrec/models"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	const side = 224
	ctx, store := context.Background(), models.Store{}
	n := must(store.Find(ctx, os.Args[1]))
	must(0, store.Download(ctx, n))
	net := must(cnn.Open(must(store.ONNXFile(ctx, n, n.Layers[:1], models.MeasuredRanges(n.Name, "frames"))), n.Input, n.Layers[:1]))
	data := must(io.ReadAll(os.Stdin))
	values := make([]float32, len(data)/4)
	must(binary.Decode(data, binary.LittleEndian, values))
	images := slices.Collect(slices.Chunk(values, 3*side*side))

	features, best := make([][]float32, len(images)), math.Inf(1)
	for began := time.Now(); time.Since(began) < 3*time.Second; {
		start := time.Now()
		parallel.For(len(images), runtime.GOMAXPROCS(0), func(i int) {
			features[i] = must(net.Run(&cnn.Image{Channels: 3, Height: side, Width: side, Values: images[i]}))[0]
		})
		best = min(best, time.Since(start).Seconds()/float64(len(images)))
	}
	must(0, binary.Write(os.Stdout, binary.LittleEndian, best))
	must(0, binary.Write(os.Stdout, binary.LittleEndian, slices.Concat(features...)))
}
