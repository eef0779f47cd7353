// Command download fetches a URL to a file if its SHA-256 is the one given.
package main

import (
	"context"
	"log"
	"os"

	"actionrec/internal/fetch"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: download URL SHA256 FILE")
	}
	if err := fetch.File(context.Background(), fetch.Source{URL: os.Args[1], Digest: os.Args[2]}, os.Args[3]); err != nil {
		log.Fatal(err)
	}
}
