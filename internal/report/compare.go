package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"actionrec/internal/output"
	"actionrec/video"
)

// A Comparison is the scores of several models on one test set, and whether they differ.
type Comparison struct {
	Models      []Scores     `json:"models"`
	Differences []Difference `json:"differences"`
}

// A Difference is between two models, on the clips that both could read.
type Difference struct {
	First  string `json:"first"`
	Second string `json:"second"`
	// Top1 is the first's less the second's.
	Top1 float64 `json:"top1_difference"`
	// OnlyFirst and OnlySecond count the clips that one model alone has right.
	OnlyFirst  int `json:"only_first_right"`
	OnlySecond int `json:"only_second_right"`
	Groups     int `json:"groups"`
	// P is the chance of a difference this large between equally good models, with Holm's correction for several pairs.
	P           float64 `json:"p"`
	Significant bool    `json:"significant"`
}

// Level is the chance below which a difference counts.
const Level = 0.05

// Compare tests every pair of models.
func Compare(models []Scores) Comparison {
	c := Comparison{Models: models}
	for i, first := range models {
		for _, second := range models[i+1:] {
			c.Differences = append(c.Differences, differenceOf(first, second))
		}
	}
	var byChance []*Difference
	for i := range c.Differences {
		byChance = append(byChance, &c.Differences[i])
	}
	slices.SortStableFunc(byChance, func(a, b *Difference) int { return cmp.Compare(a.P, b.P) })
	least := 0.0
	for rank, d := range byChance {
		least = min(max(least, d.P*float64(len(byChance)-rank)), 1)
		d.P, d.Significant = least, least < Level
	}
	return c
}

// differenceOf counts by group, since the clips of one are right or wrong together.
func differenceOf(first, second Scores) Difference {
	d, secondIsRight := Difference{First: first.Name, Second: second.Name}, map[video.Clip]bool{}
	for _, p := range second.predictions {
		secondIsRight[p.Clip] = p.Rank == 1
	}
	leads, clips := map[string]int{}, 0
	for _, p := range first.predictions {
		other, tested := secondIsRight[p.Clip]
		if !tested {
			continue
		}
		lead := 0
		if p.Rank == 1 && !other {
			lead, d.OnlyFirst = 1, d.OnlyFirst+1
		} else if p.Rank > 1 && other {
			lead, d.OnlySecond = -1, d.OnlySecond+1
		}
		leads[cmp.Or(p.Group, p.Path)] += lead
		clips++
	}
	var all []int
	for _, lead := range leads {
		all = append(all, lead)
	}
	d.Top1, d.Groups, d.P = float64(d.OnlyFirst-d.OnlySecond)/float64(max(clips, 1)), len(leads), signFlipTest(all)
	return d
}

// signFlipTest returns the exact chance that leads sum to as far from zero as they do, if each were as likely to have the other sign.
func signFlipTest(leads []int) (p float64) {
	slices.Sort(leads) // so that rounding is always the same
	// chances[n] is that of the leads that came out positive summing to n.
	chances, sum := []float64{1}, 0
	for _, lead := range leads {
		size := max(lead, -lead)
		sum, chances = sum+lead, append(chances, make([]float64, size)...)
		for n := len(chances) - 1; n >= 0 && size > 0; n-- {
			if chances[n] /= 2; n >= size {
				chances[n] += chances[n-size] / 2
			}
		}
	}
	for n, chance := range chances {
		if flipped := 2*n - (len(chances) - 1); max(flipped, -flipped) >= max(sum, -sum) {
			p += chance
		}
	}
	return min(p, 1)
}

// WriteJSON writes the comparison on one line.
func (c Comparison) WriteJSON(w io.Writer) error { return json.NewEncoder(w).Encode(c) }

var comparisonFile = output.File{Name: "comparison.json", Kind: output.StartsWith(`\{"models":\[\{"name":`)}

func modelFolder(dir string, model int) string {
	return filepath.Join(dir, fmt.Sprint("model", model+1))
}

// PrepareComparisonFolder reports, before any work, why [Comparison.Save] would refuse a folder.
func PrepareComparisonFolder(dir string, inputs []string, models int) error {
	err := output.PrepareFolder(dir, inputs, comparisonFile)
	for i := 0; err == nil && i < models; i++ {
		err = PrepareFolder(modelFolder(dir, i), inputs)
	}
	return err
}

// Save writes comparison.json in a folder, and each model's report in model1, model2 and so on.
func (c Comparison) Save(dir string) error {
	err := comparisonFile.WriteIn(dir, c.WriteJSON)
	for i := 0; err == nil && i < len(c.Models); i++ {
		scores := c.Models[i]
		scores.Name = "" // it is no split's
		err = New([]Scores{scores}).Save(modelFolder(dir, i))
	}
	return err
}
