package dataset

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

var (
	// betweenLabels includes the \n that a shell leaves as it was typed.
	betweenLabels = regexp.MustCompile(`\s*[,;|，；、､،]\s*|\s*(?:[\r\n\t\x{2028}]|\\n)\s*`)
	quotedLabel   = regexp.MustCompile(`^(?:"([^"]*)"|'([^']*)'|“([^”]*)”)`)
	// slashes matches "jump / run" and "jump/run/sit", but not "sit/stand".
	slashes = regexp.MustCompile(`\s/\s|/.*/`)
	slash   = regexp.MustCompile(`\s*/\s*`)
	// listName matches the "labels =" that a program puts before a list, and captures any bracket after it.
	listName  = regexp.MustCompile(`^(?:[\w .:[\]]+=\s*([[({])|(?i:labels?|classes|actions|names) *[=:]\s*)`)
	bracketed = regexp.MustCompile(`^(?:\[([^[\]]*)\]|\(((?:[^()]|\([^()]*\))*)\)|\{([^{}:]*)\});?$`)
	bullet    = regexp.MustCompile(`^(?:[-–*+]\s|•)\s*`)
	unclosed  = regexp.MustCompile(`\([^)]*$|\[[^]]*$`)
)

func withoutListName(text string) string {
	return listName.ReplaceAllString(strings.TrimSpace(text), "$1")
}

// SplitLabels divides typed labels at commas, semicolons, bars, tabs and line breaks, or else at slashes, except inside quotes.
// It also takes JSON, and a list as a program writes it.
func SplitLabels(text string) (labels []string, err error) {
	if text = withoutListName(text); isJSON(text) {
		return labelsInJSON([]byte(text))
	}
	if bracketed.MatchString(text) {
		text = strings.Trim(bracketed.ReplaceAllString(text, "$1$2$3"), ", \t\r\n")
	}
	between := betweenLabels
	if !between.MatchString(text) && slashes.MatchString(text) {
		between = slash
	}
	for more := true; more; {
		text = text[len(bullet.FindString(text)):]
		quoted := quotedLabel.FindStringSubmatch(text)
		from := 0
		if quoted != nil {
			from = len(quoted[0])
		}
		label, gap := text, between.FindStringIndex(text[from:])
		if more = gap != nil; more {
			label, text = text[:from+gap[0]], text[from+gap[1]:]
		}
		if quoted != nil && label == quoted[0] {
			label = strings.Join(quoted[1:], "")
		} else if unclosed.MatchString(label) && !markup.MatchString(label) {
			return nil, fmt.Errorf("%.60q leaves a bracket open; put quotes round a label that holds a comma", label)
		}
		labels = append(labels, strings.TrimSpace(label))
	}
	return labels, checkNoMarkup(labels)
}

var markup = regexp.MustCompile(`^(?:[\[\]{}(),;:"' -]+$|\{|\[\s*["'{]|<[?!\pL].*>$)|[[{:]$`)

func checkNoMarkup(labels []string) error {
	if i := slices.IndexFunc(labels, markup.MatchString); i >= 0 {
		return fmt.Errorf("%.60q is not a label; write plain words, or a JSON list of them", labels[i])
	}
	return nil
}

func isJSON(text string) bool { return strings.IndexAny(text, "[{") == 0 && json.Valid([]byte(text)) }

// labelsInJSON reads a list of names, names by their numbers, numbers by their names, or one of those under a key such as "labels".
func labelsInJSON(text []byte) ([]string, error) {
	var list []string
	var names map[int]string
	var numbers map[string]int
	var fields map[string]json.RawMessage
	switch {
	case json.Unmarshal(text, &list) == nil:
		return list, nil
	case json.Unmarshal(text, &names) == nil:
		list = nil
		for _, number := range slices.Sorted(maps.Keys(names)) {
			list = append(list, names[number])
		}
		return list, nil
	case json.Unmarshal(text, &numbers) == nil:
		return slices.SortedFunc(maps.Keys(numbers), func(a, b string) int { return cmp.Or(cmp.Compare(numbers[a], numbers[b]), cmp.Compare(a, b)) }), nil
	case json.Unmarshal(text, &fields) == nil:
		for _, key := range []string{"labels", "classes", "actions", "names", "id2label"} {
			if fields[key] != nil {
				return labelsInJSON(fields[key])
			}
		}
	}
	return nil, errors.New(`its JSON is not a list of labels, such as ["juggling", "push ups"]`)
}
