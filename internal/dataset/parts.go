package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Use is what clips are wanted for. It chooses among the parts of a data set that comes divided.
type Use int

// The uses.
const (
	Everything Use = iota
	Training       // the train part
	Testing        // the test part, else the validation part
	Folding        // all but the test part, to cross-validate
)

// A part is a share of a data set, as a folder or a column names it.
type part int

const (
	noPart part = iota
	trainPart
	validationPart
	testPart
)

var partName = regexp.MustCompile(`(?i)^(?:(train(?:ing)?)|(val(?:id(?:ation|ate)?)?|dev|eval(?:uation)?)|(test(?:ing)?|h[oe]ld[-_ ]?out))(?:[-_ ]?(?:set|data|split|videos|clips))?$`)

func partNamed(name string) part {
	if match := partName.FindStringSubmatch(strings.TrimSpace(name)); match != nil {
		return part(1 + slices.IndexFunc(match[1:], filled))
	}
	return noPart
}

// partWithin also finds a part among other words, as in ucf_train or test_1. Of two, it takes the first.
func partWithin(name string) part {
	for _, w := range word.FindAllString(lowerCase(name), -1) {
		if p := partNamed(w); p != noPart {
			return p
		}
	}
	return partNamed(name)
}

func (p part) describe(clips int) string {
	name := [...]string{"the rest", "the train part", "the validation part", "the test part"}[p]
	if clips == 1 {
		return name + " (1 clip)"
	}
	return fmt.Sprintf("%s (%d clips)", name, clips)
}

// takeParts keeps the rows of an input that suit the use, and notes which. Rows of an undivided input all suit.
func (r *reader) takeParts(input string, rows []row) ([]row, error) {
	counts, labelled := map[part]int{}, map[part]bool{}
	for _, row := range rows {
		counts[row.part]++
		labelled[row.part] = labelled[row.part] || row.Label != ""
	}
	if counts[noPart] == len(rows) {
		return rows, nil
	}
	heldOut := testPart
	// A competition's test part comes with no labels.
	if counts[testPart] == 0 || (!labelled[testPart] && labelled[validationPart]) {
		heldOut = validationPart
	}
	r.divided = counts[trainPart] > 0 && counts[heldOut] > 0
	wanted, purpose := []part{trainPart}, "training"
	switch {
	case r.Use == Everything:
		return rows, nil
	case r.Use == Testing && counts[heldOut] > 0:
		wanted, purpose = []part{heldOut}, "testing"
	case r.Use == Testing && labelled[noPart]:
		return nil, fmt.Errorf("%s: beside the train part, %s is in no known part; call it val or test", input, noPart.describe(counts[noPart]))
	case r.Use == Testing:
		purpose = "testing"
	case r.Use == Folding:
		wanted, purpose = []part{trainPart, validationPart}, "cross-validation"
	}
	var taken, left []string
	for _, p := range []part{trainPart, validationPart, testPart, noPart} {
		if share := p.describe(counts[p]); counts[p] > 0 && slices.Contains(wanted, p) {
			taken = append(taken, share)
		} else if counts[p] > 0 {
			left = append(left, share)
		}
	}
	if taken == nil {
		return nil, fmt.Errorf("%s: has no train part, only %s; to use a part for %s, name its own folder", input, strings.Join(left, " and "), purpose)
	}
	note := fmt.Sprintf("%s: using %s for %s", input, strings.Join(taken, " and "), purpose)
	if left != nil {
		note += ", and not " + strings.Join(left, " or ")
	}
	r.Notes = append(r.Notes, note+".")
	return slices.DeleteFunc(rows, func(row row) bool { return !slices.Contains(wanted, row.part) }), nil
}

// IsDivided reports whether every input has a train part and a held-out one. It opens no video.
func IsDivided(inputs []string, options Options) bool {
	options.Use, options.FrameTimes = Everything, nil
	return !slices.ContainsFunc(inputs, func(input string) bool {
		r := reader{Options: options}
		_ = r.input(input) // Read reports it
		return !r.divided
	})
}
