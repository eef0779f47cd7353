package actionrec

import (
	"fmt"
	"io"

	"actionrec/internal/media"
	"actionrec/internal/output"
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
	return media.SheetFile.Write(path, func(w io.Writer) error { return output.EncodePNG(w, media.Sheet(title, tiles)) })
}
