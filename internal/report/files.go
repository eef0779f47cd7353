package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"actionrec/internal/output"
	"actionrec/internal/spreadsheet"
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

const csvHeader = "path,label,predicted,probability,rank,group,start,end,split"

var (
	jsonFile    = output.File{Name: "report.json", Kind: output.StartsWith(`\{"top1":[^,]+,"top5":[^,]+,"mean_class_accuracy":[^,]+,"splits":\[`)}
	csvFile     = output.File{Name: "videos.csv", Kind: output.StartsWith(spreadsheet.Mark + csvHeader + "\n")}
	pictureFile = output.File{Name: "confusion.png", Kind: output.PNG(looksLikeConfusion)}
)

// PrepareFolder reports, before any work, why [Report.Save] would refuse a folder.
func PrepareFolder(dir string, inputs []string) error {
	return output.PrepareFolder(dir, inputs, jsonFile, csvFile, pictureFile)
}

// Save writes report.json, videos.csv and confusion.png in a folder.
func (r Report) Save(dir string) error {
	return cmp.Or(jsonFile.WriteIn(dir, r.WriteJSON), csvFile.WriteIn(dir, r.writeCSV), pictureFile.WriteIn(dir, r.writePicture))
}

func (r Report) writeCSV(w io.Writer) error {
	table, err := spreadsheet.Start(w, strings.Split(csvHeader, ",")...)
	for _, s := range r.Splits {
		for _, p := range s.predictions {
			end := ""
			if p.End > 0 {
				end = fmt.Sprint(p.End)
			}
			err = cmp.Or(err, table.Add(
				spreadsheet.Text(p.Path), spreadsheet.Text(p.Label), spreadsheet.Text(p.Best.Label), fmt.Sprintf("%.4f", p.Best.Probability),
				fmt.Sprint(p.Rank), spreadsheet.Text(p.Group), fmt.Sprint(p.Start), end, s.Name,
			))
		}
	}
	return err
}
