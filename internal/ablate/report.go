package ablate

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"

	"actionrec/internal/output"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

// A Report is all the comparisons.
type Report struct {
	Clips     int      `json:"clips"`
	Classes   int      `json:"classes"`
	Splits    []string `json:"splits"`
	Negatives int      `json:"negative_videos"`
	Tables    []*Table `json:"tables"`
	Figures   []Figure `json:"figures"`
}

func (r *run) describe() Report {
	classes := map[string]bool{}
	for _, clip := range r.Clips {
		classes[clip.Label] = true
	}
	all := Report{Clips: len(r.Clips), Classes: len(classes), Negatives: len(r.Negatives)}
	for _, s := range r.Splits {
		all.Splits = append(all.Splits, s.Name)
	}
	return all
}

func (r *Report) addTable(t *Table) {
	if t != nil {
		r.Tables = append(r.Tables, t)
	}
}

// The files that [Report.Save] writes.
const (
	PageFile = "ablation.html"
	JSONFile = "ablation.json"
)

var (
	pageOutput = output.File{Name: PageFile, Kind: output.StartsWith(`<!doctype html>\n(.*\n){3}<title>actionrec ablation</title>`)}
	jsonOutput = output.File{Name: JSONFile, Kind: output.StartsWith(`\{"clips":\d+,"classes":\d+,"splits":.*,"negative_videos":\d+,"tables":`)}
)

// PrepareFolder reports, before any work, why [Report.Save] would refuse a folder.
func PrepareFolder(dir string) error { return output.PrepareFolder(dir, nil, pageOutput, jsonOutput) }

//go:embed report.html
var page string

// Save writes the page, which needs no other file, and the same figures as JSON.
func (r Report) Save(dir string) error {
	t, err := template.New("").Funcs(template.FuncMap{"percent": percent, "picture": Figure.picture}).Parse(page)
	if err != nil {
		return err
	}
	return cmp.Or(
		jsonOutput.WriteIn(dir, func(w io.Writer) error { return json.NewEncoder(w).Encode(r) }),
		pageOutput.WriteIn(dir, func(w io.Writer) error { return t.Execute(w, r) }))
}

func percent(share float64) string { return fmt.Sprintf("%.1f", 100*share) }

// picture returns the plot as a data URL.
func (f Figure) picture() (template.URL, error) {
	p, unit := plot.New(), 1.0
	if p.X.Label.Text, p.Y.Label.Text = f.X, f.Y; f.Y == accuracy {
		p.Y.Label.Text, unit = f.Y+", %", 100
	}
	if f.LogX && f.Lines != nil {
		p.X.Scale, p.X.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
	}
	if f.LogY && f.Lines != nil {
		p.Y.Scale, p.Y.Tick.Marker = plot.LogScale{}, plot.LogTicks{Prec: -1}
	}
	p.Add(plotter.NewGrid())
	for i, series := range f.Lines {
		var data plotutil.ErrorPoints
		for _, point := range series.Points {
			data.XYs = append(data.XYs, plotter.XY{X: point.X, Y: unit * point.Value})
			data.YErrors = append(data.YErrors, struct{ Low, High float64 }{unit * (point.Value - point.Low), unit * (point.High - point.Value)})
		}
		line, dots, err := plotter.NewLinePoints(data)
		bars, barsErr := plotter.NewYErrorBars(data)
		if err = cmp.Or(err, barsErr); err != nil {
			return "", err
		}
		colour := plotutil.DarkColors[i]
		line.Color, line.Width, dots.Color, dots.Shape, bars.Color = colour, 1.5, colour, plotutil.Shape(i), colour
		p.Add(bars, line, dots)
		p.Legend.Add(series.Name, line, dots)
	}
	// The legend goes in room made below the lines.
	if f.LogY {
		p.Y.Min /= 300
	} else {
		p.Y.Min -= (p.Y.Max - p.Y.Min) / 4
	}
	// An SVG would take the reader's fonts, whose widths break the layout.
	var png bytes.Buffer
	canvas := vgimg.NewWith(vgimg.UseWH(360, 260), vgimg.UseDPI(192))
	p.Draw(draw.Crop(draw.New(canvas), 0, -8, 0, -8))
	_, err := vgimg.PngCanvas{Canvas: canvas}.WriteTo(&png)
	return template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png.Bytes())), err
}
