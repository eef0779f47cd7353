package timeline

import (
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"actionrec/learn"
)

func TestDroppingBlipsKeepsTheRest(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		var all []Segment
		end := 0.0
		for range 1 + random.IntN(8) {
			start := end
			end += float64(1+random.IntN(12)) / 4
			all = continued(all, Segment{Start: start, End: end, Label: []string{"a", "b", learn.Unknown}[random.IntN(3)]})
		}
		if same := WithoutBlips(slices.Clone(all), 0); !reflect.DeepEqual(same, all) {
			t.Fatalf("%v became %v", all, same)
		}
		kept, reached := WithoutBlips(slices.Clone(all), 1), 0.0
		for i, s := range kept {
			if s.Start != reached || (s.End-s.Start < 1 && end >= 1) || (i > 0 && s.Label == kept[i-1].Label) {
				t.Fatalf("%v became %v", all, kept)
			}
			reached = s.End
		}
		lost := func(s Segment) bool {
			return s.End-s.Start >= 1 && !slices.ContainsFunc(kept, func(k Segment) bool { return k.Label == s.Label && k.Start <= s.Start && k.End >= s.End })
		}
		if reached != end || slices.ContainsFunc(all, lost) {
			t.Fatalf("%v became %v", all, kept)
		}
	}
}

func TestALabelIsOneFolderOfItsOwn(t *testing.T) {
	seen := map[string]bool{}
	for _, label := range []string{"..", ".", "../up", "a/b", "a%2Fb", "a\nb", strings.Repeat("é", 300)} {
		name := asFolder(label)
		if seen[name] || filepath.Dir(filepath.Join("clips", name)) != "clips" || len(name) > 255 {
			t.Errorf("%q is %q", label, name)
		}
		seen[name] = true
	}
}
