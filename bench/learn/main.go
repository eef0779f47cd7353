// Command learn times the Go API's pooling and training for bench/learning.py.
//
// Usage: learn pool BAGS.npy NEGATIVES.npy, or learn fit POINTS.npy CLASSES TRAINING. Bags have 25 rows
// each. Point i is of class i mod CLASSES, and those after the first TRAINING are for testing.
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"runtime"
	"slices"
	"strconv"
	"time"

	"actionrec/classify"
	"actionrec/internal/npy"
	"actionrec/pooling"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func main() {
	if rows := must(npy.ReadBag(os.Args[2])); os.Args[1] == "pool" {
		pool(slices.Collect(slices.Chunk(rows, 25)), must(npy.ReadBag(os.Args[3])))
	} else {
		fit(rows, must(strconv.Atoi(os.Args[3])), must(strconv.Atoi(os.Args[4])))
	}
}

// pool prints the seconds for one bag, and then the first bag's descriptor.
func pool(bags [][][]float32, negatives [][]float32) {
	pooler := must(pooling.New(pooling.Default(), pooling.Measure(bags), negatives))
	start := time.Now()
	for _, bag := range bags {
		pooler.Pool(bag)
	}
	fmt.Println(time.Since(start).Seconds() / float64(len(bags)))
	for _, value := range pooler.Pool(bags[0]) {
		fmt.Println(value)
	}
}

// fit prints the seconds and the test accuracy.
func fit(points [][]float32, classes, training int) {
	set := classify.Set{Descriptors: [][][]float32{points[:training]}, Classes: classes, Groups: make([]string, training)}
	for i := range training {
		set.Labels = append(set.Labels, i%classes)
	}
	start := time.Now()
	trainer := must(classify.NewTrainer(set, classify.Settings{C: classify.DefaultC, Threads: runtime.GOMAXPROCS(0)}))
	c := must(trainer.Fit(context.Background()))
	seconds, right := time.Since(start).Seconds(), 0
	for i := training; i < len(points); i++ {
		if c.Decide(points[i:i+1]).Best() == i%classes {
			right++
		}
	}
	fmt.Println(seconds, float64(right)/float64(len(points)-training))
}
