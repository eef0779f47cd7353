package dataset

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// severalLabels matches "1 3 5", a name with times such as "jump 0 4", "jump;run", "jump|run" and "['jump', 'run']".
var severalLabels = regexp.MustCompile(`^(?:\d+(?:[\s,]+\d+)+|\d[\d.:]*\s+\d[\d.:]*\s.*|.*\s\d[\d.:]*\s+\d[\d.:]*|[\pL\d_ .-]+(?:[;|][\pL\d_ .-]+)+|\[.*,.*\])$`)

// checkSingleLabels also refuses "jump, run" where both are labels of other clips. Otherwise a name may hold a comma.
func checkSingleLabels(rows []row) error {
	labels := map[string]bool{}
	for _, r := range rows {
		labels[r.Label] = true
	}
	checked := map[string]bool{}
	for _, r := range rows {
		if checked[r.Label] {
			continue
		}
		checked[r.Label] = true
		parts := strings.Split(r.Label, ",")
		joined := len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool { return !labels[strings.TrimSpace(part)] })
		if joined || severalLabels.MatchString(r.Label) {
			return lineError{r.line, fmt.Sprintf("%.200s has several labels, %.60q, and a clip can have one; for stretches, use the header path,label,start,end", r.Path, r.Label)}
		}
	}
	return nil
}
