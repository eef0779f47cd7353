package learn

import (
	"math/rand/v2"
	"reflect"
	"testing"

	"actionrec/recipe"
)

func TestOnlyASureModelOfManyClassesStopsEarly(t *testing.T) {
	w := &world{Rand: rand.New(rand.NewPCG(1, 2))}
	fit := func(classes int) *Model {
		set := w.set(t, recipe.Choices{}, classes, 12, func(class int) int { return class })
		set.recipe.Stop = recipe.EarlyStop{Samples: 2, Score: 0.6}
		m, _, err := set.Fit(t.Context())
		return must(m, err)
	}
	if fit(2).Recipe().StopsEarly() {
		t.Error("a model of two classes stops early")
	}
	m, stops := fit(6), 0
	const clips = 24 // of which half are of classes that it does not know
	for i := range clips {
		clip := w.clip(i % 12)
		bags := clip.Bags
		if _, sure := m.Early(clip); sure {
			bags, stops = m.Recipe().Stop.First(bags), stops+1
		}
		if got, want := must(m.Classify(clip)), must(m.Score(bags)).Result(m.Classes(), false); !reflect.DeepEqual(got, want) {
			t.Errorf("%+v, want %+v", got, want)
		}
	}
	if stops < clips/6 || stops > clips*7/12 {
		t.Errorf("%d of %d clips stopped early", stops, clips)
	}
}
