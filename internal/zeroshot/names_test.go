package zeroshot

import (
	"slices"
	"testing"

	"actionrec/internal/engine"
	"actionrec/internal/vec"
	"actionrec/learn"
	"actionrec/models"
)

func TestTheShippedNamesAreCurrentAndNeedNoNetwork(t *testing.T) {
	if names := shippedNames(); len(names) != len(shipped()) || slices.ContainsFunc(names, func(name string) bool { return shipped()[asRead(name)] == nil }) {
		t.Fatal("the names have changed: run `make names`")
	}
	for _, class := range must(learn.Bundled()).Classes() {
		c, listed := bundledClasses[class]
		if !listed || slices.ContainsFunc(c.kinetics, func(name string) bool { return !slices.Contains(Kinetics400(), name) }) {
			t.Errorf("%s has no words, or a name that Kinetics lacks", class)
		}
	}
	run, labels := must(engine.New(engine.Options{})), []string{"Playing  Guitar", "a zebra", "wall pushups"}
	defer run.Close()
	for i, want := range must(embedder{run}.run(t.Context(), labels)) {
		if cosine := vec.Cosine(must(Embed(t.Context(), run, labels, true))[i], want); cosine < 0.99999 {
			t.Errorf("%s has cosine %f with the text network's", labels[i], cosine)
		}
	}
	t.Setenv("HF_HUB_OFFLINE", "1")
	must(Embed(t.Context(), must(engine.New(engine.Options{Store: models.Store{Dir: t.TempDir(), Cache: t.TempDir()}})), Kinetics400(), false))
}
