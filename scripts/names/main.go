// Command names embeds the names that the second opinion chooses among.
//
// Usage: names FILE
package main

import (
	"context"
	"log"
	"os"

	"actionrec/internal/atomicfile"
	"actionrec/internal/engine"
	"actionrec/internal/zeroshot"
)

func main() {
	run, err := engine.New(engine.Options{})
	var file []byte
	if err == nil {
		file, err = zeroshot.EmbedNames(context.Background(), run)
	}
	if err == nil {
		err = atomicfile.WriteBytes(os.Args[1], file)
	}
	if err != nil {
		log.Fatal(err)
	}
}
