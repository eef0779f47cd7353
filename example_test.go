package actionrec_test

import (
	"context"
	"fmt"
	"log"

	"actionrec"
)

// The clip shows a square that slides to the left, which is none of the bundled model's actions.
func Example() {
	model, err := actionrec.Bundled()
	if err != nil {
		log.Fatal(err)
	}
	recognizer, err := actionrec.NewRecognizer(model, actionrec.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer recognizer.Close()

	result, err := recognizer.Classify(context.Background(), "testdata/leftwards.mp4")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Label, "of", len(result.Top), "actions")
	// Output: unknown of 20 actions
}

func ExampleTrain() {
	ctx := context.Background()
	model, _, err := actionrec.Train(ctx, actionrec.DefaultRecipe(), []actionrec.Clip{
		{Path: "testdata/clips/left/1.mp4", Label: "left"},
		{Path: "testdata/clips/left/2.mp4", Label: "left"},
		{Path: "testdata/clips/right/1.mp4", Label: "right"},
		{Path: "testdata/clips/right/2.mp4", Label: "right"},
	}, actionrec.TrainOptions{})
	if err != nil {
		log.Fatal(err)
	}
	recognizer, err := actionrec.NewRecognizer(model, actionrec.Options{})
	if err != nil {
		log.Fatal(err)
	}
	defer recognizer.Close()

	result, err := recognizer.Classify(ctx, "testdata/leftwards.mp4")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Label)
	// Output: left
}
