// Package actionrec names the action in a video.
//
// A [Recipe] says how a video becomes features, and an [Extractor] runs it. [Train]
// makes a [Model] from labelled clips, and [Bundled] returns one that knows 20 actions.
// A [Recognizer] joins a model to its extractor or, from [NewLabelRecognizer], ranks any words.
//
// This package only wires the others together. A program that has features already, and no
// native libraries, can use actionrec/recipe and actionrec/learn alone.
package actionrec
