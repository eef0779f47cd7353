package media

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"slices"

	"actionrec/internal/output"
	"actionrec/video"

	"golang.org/x/image/draw"
)

// A Tile is one sample on a sheet.
type Tile struct {
	Time, Score float64
	Frame, Flow *video.RGB // a sheet's tiles may all lack the flow
	Name        string     // of its video, where they are from several
}

var paper, ink, track, accent = color.RGBA{16, 18, 24, 255}, color.RGBA{236, 238, 244, 255}, color.RGBA{48, 52, 64, 255}, color.RGBA{94, 234, 182, 255}

// SheetFile is the kind of a saved [Sheet]. An unmarked one shows by its paper, and the bar of its first tile.
var SheetFile = output.PNG(func(_ string, picture image.Image) bool {
	hasBar := false
	for y := range picture.Bounds().Dy() {
		if picture.At(0, y) != paper {
			return false
		}
		hasBar = hasBar || picture.At(gap, y) == track || picture.At(gap, y) == accent
	}
	return hasBar
})

const gap = 12 // between tiles, in pixels

// SaveSheet writes a [Sheet] as a PNG file. It replaces no file but one that it wrote.
func SaveSheet(path, title string, tiles []Tile) error {
	return SheetFile.Write(path, func(w io.Writer) error { return output.EncodePNG(w, Sheet(title, tiles)) })
}

// Sheet draws one or more tiles in rows under a title. Each has its frame, its flow, and a bar from the lowest score to the highest.
func Sheet(title string, tiles []Tile) image.Image {
	const area, line, bar, heading = 208 * 156, 24, 8, 48
	size := video.Size{Area: area}.For(float64(tiles[0].Frame.Width) / float64(tiles[0].Frame.Height))
	cell := image.Pt(max(size.X, 140)+gap, size.Y+bar+line+gap)
	if tiles[0].Flow != nil {
		cell.Y += size.Y
	}
	if tiles[0].Name != "" {
		cell.Y += line
	}
	rows := max(int(math.Round(math.Sqrt(float64(len(tiles)*cell.X)/float64(cell.Y)/1.5))), 1)
	columns := (len(tiles) + rows - 1) / rows
	sheet := image.NewRGBA(image.Rect(0, 0, max(columns*cell.X+gap, 480), heading+(len(tiles)+columns-1)/columns*cell.Y))
	box := func(at image.Point, width, height int) image.Rectangle {
		return image.Rect(0, 0, width, height).Add(at)
	}
	fill := func(r image.Rectangle, c color.Color) {
		draw.Draw(sheet, r, image.NewUniform(c), image.Point{}, draw.Src)
	}
	write := func(r image.Rectangle, text string) {
		draw.DrawMask(sheet, r, image.NewUniform(ink), image.Point{}, lettering(text, r.Dx(), r.Dy()), image.Point{}, draw.Over)
	}
	fill(sheet.Rect, paper)
	write(box(image.Pt(0, gap/2), sheet.Rect.Dx(), heading-gap), title)

	var scores []float64
	for _, tile := range tiles {
		scores = append(scores, tile.Score)
	}
	lowest, highest := slices.Min(scores), slices.Max(scores)
	for i, tile := range tiles {
		at := image.Pt(gap+i%columns*cell.X, heading+i/columns*cell.Y)
		for _, picture := range []*video.RGB{tile.Frame, tile.Flow} {
			if picture == nil {
				continue
			}
			source := picture.RGBA()
			// The flow is of the box, which may have another shape than the frame.
			fitted := image.Pt(min(size.X, size.Y*picture.Width/picture.Height), min(size.Y, size.X*picture.Height/picture.Width))
			draw.BiLinear.Scale(sheet, box(at.Add(size.Sub(fitted).Div(2)), fitted.X, fitted.Y), source, source.Rect, draw.Src, nil)
			at.Y += size.Y
		}
		fill(box(at, size.X, bar), track)
		fill(box(at, int(float64(size.X)*(tile.Score-lowest)/max(highest-lowest, 1e-9)), bar), accent)
		write(box(at.Add(image.Pt(-line/3, bar)), cell.X, line), fmt.Sprintf("%.1f s   score %.2f", tile.Time, tile.Score))
		if tile.Name != "" {
			write(box(at.Add(image.Pt(-line/3, bar+line)), cell.X, line), tile.Name)
		}
	}
	return sheet
}
