package report

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"actionrec"
	"actionrec/internal/output"
)

// grid shows each row of a confusion matrix as shares of its class, with the first class on top.
type grid [][]int

func (g grid) Dims() (columns, rows int) { return len(g), len(g) }
func (g grid) X(column int) float64      { return float64(column) }
func (g grid) Y(row int) float64         { return float64(row) }

func (g grid) Z(column, row int) float64 {
	counts, total := g[len(g)-1-row], 0
	for _, count := range counts {
		total += count
	}
	return float64(counts[column]) / float64(max(total, 1))
}

type blues struct{}

func (blues) Colors() (colours []color.Color) {
	for i := range 256 {
		// The square root lets rare confusions show.
		depth := math.Sqrt(float64(i) / 255)
		colours = append(colours, color.RGBA{uint8(255 - 180*depth), uint8(255 - 110*depth), uint8(255 - 30*depth), 255})
	}
	return colours
}

func (r Report) writePicture(w io.Writer) error {
	var all actionrec.Predictions
	for _, s := range r.Splits {
		all = append(all, s.predictions...)
	}
	s := Score("", all)
	n := len(s.Classes)
	const mostCounted = 40

	p := plot.New()
	p.Title.Text, p.X.Label.Text, p.Y.Label.Text = "Confusion matrix (colour: share of the true class)", "Predicted", "True"
	heat := plotter.NewHeatMap(grid(s.Matrix), blues{})
	heat.Min, heat.Max = 0, 1
	p.Add(heat)
	var names []string
	var counts plotter.XYLabels
	for row, class := range s.Classes {
		names = append(names, fmt.Sprintf("%.30s", strings.Join(strings.Fields(class), " ")))
		for column, count := range s.Matrix[row] {
			if count > 0 && n <= mostCounted {
				counts.XYs, counts.Labels = append(counts.XYs, plotter.XY{X: float64(column), Y: float64(n - 1 - row)}), append(counts.Labels, fmt.Sprint(count))
			}
		}
	}
	labels, err := plotter.NewLabels(counts)
	if err != nil {
		return err
	}
	for i := range labels.TextStyle {
		labels.TextStyle[i].XAlign, labels.TextStyle[i].YAlign = text.XCenter, text.YCenter
	}
	p.Add(labels)
	p.NominalX(names...)
	names = slices.Clone(names)
	slices.Reverse(names)
	p.NominalY(names...)
	p.X.Tick.Label.Rotation, p.X.Tick.Label.XAlign, p.X.Tick.Label.YAlign = math.Pi/2, text.XRight, text.YCenter

	canvas := newCanvas(n)
	p.Draw(draw.New(canvas))
	return output.EncodePNG(w, canvas.Image())
}

const cellSide, mostCells, margin = 18, 250, 260 // sides are in points

func pictureSide(classes int) vg.Length { return vg.Length(margin + cellSide*min(classes, mostCells)) }

func newCanvas(classes int) *vgimg.Canvas {
	return vgimg.New(pictureSide(classes), pictureSide(classes))
}

// looksLikeConfusion accepts a picture of a size that we draw, beside a report of ours.
func looksLikeConfusion(path string, picture image.Image) bool {
	size, report := picture.Bounds().Size(), filepath.Join(filepath.Dir(path), jsonFile.Name)
	classes := int(math.Round((float64(size.X)*72/vgimg.DefaultDPI - margin) / cellSide))
	info, err := os.Stat(report)
	return err == nil && info.Size() > 0 && jsonFile.Check(report) == nil && classes > 0 && size == newCanvas(classes).Image().Bounds().Size()
}
