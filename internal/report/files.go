package report

import (
	"cmp"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"image/color"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"

	"actionrec"
	"actionrec/internal/atomicfile"
)

// A Report is an evaluation on one test set, or on several official splits.
type Report struct {
	// The means over the splits, as papers give them.
	Top1      float64  `json:"top1"`
	Top5      float64  `json:"top5"`
	MeanClass float64  `json:"mean_class_accuracy"`
	Splits    []Scores `json:"splits"`
}

// New joins the scores of one or more splits.
func New(splits []Scores) Report {
	r, n := Report{Splits: splits}, float64(len(splits))
	for _, s := range splits {
		r.Top1, r.Top5, r.MeanClass = r.Top1+s.Top1.Value/n, r.Top5+s.Top5.Value/n, r.MeanClass+s.MeanClass.Value/n
	}
	return r
}

// WriteJSON writes the report on one line.
func (r Report) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(r) }

// Save writes report.json, videos.csv and confusion.png in a folder.
func (r Report) Save(dir string) error {
	return cmp.Or(
		atomicfile.Write(filepath.Join(dir, "report.json"), r.WriteJSON),
		atomicfile.Write(filepath.Join(dir, "videos.csv"), r.writeCSV),
		atomicfile.Write(filepath.Join(dir, "confusion.png"), r.writePicture))
}

// cell keeps a spreadsheet from running a name as a formula.
func cell(text string) string {
	if trimmed := strings.TrimLeft(text, " "); trimmed != "" && strings.ContainsRune("=+-@\t\r\n", rune(trimmed[0])) {
		return "'" + text
	}
	return text
}

func (r Report) writeCSV(w io.Writer) error {
	rows := [][]string{{"path", "label", "predicted", "probability", "rank", "group", "start", "end", "split"}}
	for _, s := range r.Splits {
		for _, p := range s.predictions {
			end := ""
			if p.End > 0 {
				end = fmt.Sprint(p.End)
			}
			rows = append(rows, []string{
				cell(p.Path), cell(p.Label), cell(p.Best.Label), fmt.Sprintf("%.4f", p.Best.Probability),
				fmt.Sprint(p.Rank), cell(p.Group), fmt.Sprint(p.Start), end, s.Name,
			})
		}
	}
	// Excel needs the byte-order mark to read accents.
	_, err := io.WriteString(w, "\ufeff")
	return cmp.Or(err, csv.NewWriter(w).WriteAll(rows))
}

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
	const cellSide, mostCounted, margin = 18, 40, 260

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

	side := vg.Length(margin + min(cellSide*n, 4500))
	picture, err := p.WriterTo(side, side, "png")
	if err == nil {
		_, err = picture.WriteTo(w)
	}
	return err
}
