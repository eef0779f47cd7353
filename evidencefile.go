package actionrec

import (
	"fmt"
	"io"

	"actionrec/internal/media"
	"actionrec/internal/output"
)

// CheckEvidencePath reports, before any work, why [SaveEvidence] would refuse a path.
func CheckEvidencePath(path string) error { return media.SheetFile.Check(path) }

// SaveEvidence draws the samples that have a glimpse, as a PNG file.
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
