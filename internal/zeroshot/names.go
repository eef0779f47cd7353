package zeroshot

import (
	"context"
	"slices"
	"sync"

	"actionrec/internal/cborcodec"
	"actionrec/internal/engine"
	"actionrec/internal/vec"
	"actionrec/models"
)

// namesFile is the content of [models.NameEmbeddings].
type namesFile struct {
	Names      []string
	Embeddings vec.Rows
}

// shipped holds the embeddings of the Kinetics names and of the bundled classes' words, by the text as it is read.
var shipped = sync.OnceValue(func() map[string][]float32 {
	var file namesFile
	if err := cborcodec.Decode([]byte(models.NameEmbeddings), &file); err != nil {
		panic("zeroshot: the shipped names: " + err.Error())
	}
	byName := map[string][]float32{}
	for i, name := range file.Names {
		byName[asRead(name)] = file.Embeddings[i]
	}
	return byName
})

func shippedNames() []string {
	names := Kinetics400()
	for _, class := range bundledClasses {
		names = append(names, class.words)
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// EmbedNames runs the text network to make the file of [models.NameEmbeddings].
func EmbedNames(ctx context.Context, run *engine.Engine) (_ []byte, err error) {
	file := namesFile{Names: shippedNames()}
	if file.Embeddings, err = (embedder{run}).run(ctx, file.Names); err != nil {
		return nil, err
	}
	return cborcodec.Encode(file)
}

// Shipped returns the embeddings of Kinetics names, or of those from [NamesOf].
func Shipped(names ...string) (embeddings [][]float32) {
	for _, name := range names {
		embeddings = append(embeddings, shipped()[asRead(name)])
	}
	return embeddings
}

var kineticsEmbeddings = sync.OnceValue(func() [][]float32 { return Shipped(Kinetics400()...) })

// Logit is how well a text's embedding fits a window's.
func Logit(window, text []float32) float64 { return logitScale * vec.Cosine(window, text) }

// Logits returns the [Logit] of each text.
func Logits(window []float32, texts [][]float32) (logits []float64) {
	for _, text := range texts {
		logits = append(logits, Logit(window, text))
	}
	return logits
}

// KineticsLogits returns the [Logit] of each Kinetics name.
func KineticsLogits(window []float32) []float64 { return Logits(window, kineticsEmbeddings()) }
