package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"actionrec/video"
)

const commas = ",，、､،"

var (
	// severalLabels matches "jump;run", "jump|run", "[jump, run]" and "['jump' 'run']".
	severalLabels = regexp.MustCompile(`^(?:[\pL\d_ .-]+(?:[;；|][\pL\d_ .-]+)+|[[({].*(?:,|['"]\s+['"]).*[])}])$`)
	// labelWithTimes matches "jump 0 4", "jump 0:04", "0.1-0.4 jump" and "jump 0-4s", but not "1-2 punch".
	labelWithTimes = regexp.MustCompile(`^\d[\d.:]*\s+\d[\d.:]*\s|\s\d[\d.:]*\s+\d[\d.:]*$|\d:[0-5]\d\b|` +
		`\d(?:\.\d+s?|s) ?[-–~] ?\d|\d ?[-–~] ?\d+(?:\.\d|s\b)`)
	// labelGap may as well lie within a name.
	labelGap = regexp.MustCompile(`[\s/+` + commas + `]+`)
	digits   = regexp.MustCompile(`\d+`)
)

// checkSingleLabels refuses a label that is a list, or that holds times.
func checkSingleLabels(rows []row) error {
	labels, firsts := map[string]bool{}, []row{}
	for _, r := range rows {
		if !labels[r.Label] {
			labels[r.Label], firsts = true, append(firsts, r)
		}
	}
	for _, r := range firsts {
		if severalLabels.MatchString(r.Label) || labelWithTimes.MatchString(r.Label) || listsCodes(r.Label) || joinsLabels(r.Label, labels) {
			return lineError{r.line, hasSeveralLabels(r.Clip)}
		}
	}
	return nil
}

func hasSeveralLabels(clip video.Clip) string {
	return fmt.Sprintf("%.200s has several labels, %.60q, and a clip can have one; for stretches, use the header path,label,start,end; "+
		"if it is one name, join its words with underscores", clip.Path, clip.Label)
}

// listsCodes reports words that differ only in their numbers, as in "1 3 5" and "[c001 c003]".
func listsCodes(label string) bool {
	codes := labelGap.Split(digits.ReplaceAllString(strings.Trim(label, "[](){} "), "0"), -1)
	return len(codes) > 1 && strings.Contains(codes[0], "0") && len(slices.Compact(codes)) == 1 && !strings.Contains(label, "/")
}

// joinsLabels reports a label that is made wholly of other clips' labels: "jump run", but not "running on treadmill".
func joinsLabels(label string, labels map[string]bool) bool {
	const mostWords = 30
	starts := []int{0} // where a label may begin, since all before it is labels
	for _, gap := range labelGap.FindAllStringIndex(label, mostWords) {
		if gap[0] > 0 && slices.ContainsFunc(starts, func(start int) bool { return labels[label[start:gap[0]]] }) {
			starts = append(starts, gap[1])
		}
	}
	return slices.ContainsFunc(starts[1:], func(start int) bool { return start < len(label) && labels[label[start:]] })
}
