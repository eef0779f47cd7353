// Command sample takes the classic recipe's samples of a video, for bench/sampling.py.
//
// Usage: sample [-keys] VIDEO. It prints JSON: the seconds that it took, and each sample's times and colour frame.
package main

import (
	"context"
	"encoding/json"
	"flag"
	"log"
	"os"
	"runtime"
	"time"

	"actionrec"
	"actionrec/decode"
	"actionrec/models"
	"actionrec/video"
)

func main() {
	keys := flag.Bool("keys", false, "move the samples to key frames")
	flag.Parse()
	var result struct {
		Seconds float64
		Times   []float64
		Stacks  [][]float64
		Frames  []*video.RGB
	}
	r, err := actionrec.Choices{Classic: true}.Recipe(context.Background(), models.Store{})
	if err != nil {
		log.Fatal(err)
	}
	start := time.Now()
	plan := video.Plan{Samples: r.Samples, NearKeyFrames: *keys, Colour: []video.Size{r.Streams[0].Size}, Pairs: r.Flow.Pairs, Interval: r.Flow.Interval, Grey: r.Flow.Size}
	err = decode.InProcess(context.Background(), video.Source{Path: flag.Arg(0)}, []video.Plan{plan}, video.Threads{Most: runtime.GOMAXPROCS(0)}, func(s video.Sample) error {
		var times []float64
		for _, frame := range s.Stack {
			times = append(times, frame.Time)
		}
		result.Times, result.Stacks, result.Frames = append(result.Times, s.Time), append(result.Stacks, times), append(result.Frames, s.Colour[0])
		return nil
	})
	if result.Seconds = time.Since(start).Seconds(); err == nil {
		err = json.NewEncoder(os.Stdout).Encode(result)
	}
	if err != nil {
		log.Fatal(err)
	}
}
