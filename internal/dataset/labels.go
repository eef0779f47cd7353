package dataset

import (
	"encoding/csv"
	"strings"
)

// ReadLabels reads one label a line, and skips blank lines.
func ReadLabels(path string) (labels []string, err error) {
	lines, err := readLines(path)
	for _, line := range lines {
		label := strings.TrimSpace(line)
		// A spreadsheet quotes a cell that holds a comma.
		if cells, err := csv.NewReader(strings.NewReader(label)).Read(); err == nil && len(cells) == 1 {
			label = strings.TrimSpace(cells[0])
		}
		if label != "" {
			labels = append(labels, label)
		}
	}
	return labels, err
}
