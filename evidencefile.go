package actionrec

import (
	"fmt"

	"actionrec/internal/media"
)

// SaveEvidence draws the samples that have a preview, as a PNG file. It replaces no file but one that it wrote.
func SaveEvidence(path, title string, evidence []Evidence) error {
	var tiles []media.Tile
	for _, e := range evidence {
		if e.Frame != nil {
			tiles = append(tiles, media.Tile{Time: e.Time, Score: e.Score, Frame: e.Frame, Flow: e.Flow})
		}
	}
	if len(tiles) == 0 {
		return fmt.Errorf("%s: there is no evidence to draw", path)
	}
	return media.SaveSheet(path, title, tiles)
}
