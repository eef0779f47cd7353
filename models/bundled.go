package models

import (
	"embed"
	"encoding/json"
)

// Bundled is the file of the model that knows 20 actions of UCF101. `make bundled` trains it.
//
//go:embed ucf20.model
var Bundled string

// Vocabularies holds vocabularies/NAME.cbor for each motion stream. `make vocabularies` learns them.
//
//go:embed vocabularies
var Vocabularies embed.FS

// Kinetics400 holds the names of that data set's classes, one a line (Kay et al., 2017; Google, CC BY 4.0).
//
//go:embed kinetics400.txt
var Kinetics400 string

// NameEmbeddings holds X-CLIP's embeddings of those names, and of the bundled classes' words. `make names` computes them.
//
//go:embed names.cbor
var NameEmbeddings string

//go:embed ranges.json
var measuredRanges []byte

// MeasuredRanges returns the ranges that `make ranges` measured for a built-in
// network on one kind of input, or nil if there are none.
func MeasuredRanges(network, input string) Ranges {
	var all map[string]Ranges
	if err := json.Unmarshal(measuredRanges, &all); err != nil {
		panic("models: ranges.json: " + err.Error())
	}
	return all[RangesKey(network, input)]
}

// RangesKey names an entry of ranges.json.
func RangesKey(network, input string) string { return network + " " + input }
