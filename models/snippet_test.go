package models

import "testing"

func TestLayersAreAveragedOverAllButTheirFeatures(t *testing.T) {
	n := Network{Width: 224, Height: 224, Snippet: Snippet{Length: 16, Stride: 1}}
	for name, c := range map[string]struct {
		shape []int
		want  Average
	}{
		"scores":              {[]int{1, 400}, Average{}},
		"pooled":              {[]int{1, 512, 1, 1, 1}, Average{}},
		"R(2+1)D's last":      {[]int{1, 512, 2, 7, 7}, Average{512, 98}},
		"X3D's first":         {[]int{1, 24, 16, 112, 112}, Average{24, 16 * 112 * 112}},
		"pooled over time":    {[]int{1, 1024, 1, 7, 7}, Average{1024, 49}},
		"I3D's scores":        {[]int{1, 400, 7}, Average{400, 7}},
		"VideoMAE's tokens":   {[]int{1, 1568, 768}, Average{768, 1}},
		"a token a frame":     {[]int{1, 16, 768}, Average{768, 1}},
		"Swin, channels last": {[]int{1, 8, 7, 7, 768}, Average{768, 1}},
		"time first":          {[]int{1, 8, 2048, 7, 7}, Average{2048, 49}},
		"time as the batch":   {[]int{16, 2048, 7, 7}, Average{2048, 49}},
		"a row a frame":       {[]int{16, 174}, Average{174, 1}},
	} {
		if got, needed := n.AverageOf(c.shape); got != c.want || needed != (c.want != Average{}) {
			t.Errorf("%s: %v", name, got)
		}
	}
}
