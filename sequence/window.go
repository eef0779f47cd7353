package sequence

import (
	"math"
	"slices"

	"actionrec/internal/vec"
	"actionrec/pooling"
)

// A span is the moments from one offset to another, both included.
type span struct{ first, last int }

// spans make a moment's window: 0.6 s round it, and then 0.8 s, 2 s and 5 s to each side. Live video has only the first liveSpans.
var spans = []span{{-40, -16}, {-15, -6}, {-5, -2}, {-1, 1}, {2, 5}, {6, 15}, {16, 40}}

const liveSpans = 4

// lags are how many moments back a point's changes are measured from.
var lags = []int{1, 4, 10}

// A describer turns moments into points, and points into windows.
type describer struct {
	Streams []projection
	// Centre and Scale standardise what follows the streams in a point: its cues, and then its changes.
	Centre, Scale []float32
	// Negatives are points of the background. With them each stream of a span is pooled by SVMP, and otherwise by its mean.
	Negatives vec.Rows `json:",omitzero"`

	poolers []*pooling.Pooler // by stream
}

func (d *describer) projected() (length int) {
	for _, p := range d.Streams {
		length += len(p.Axes)
	}
	return length
}

func (d *describer) pointLength() int { return d.projected() + len(d.Centre) }

// point takes the points of the moments before, of which it needs the last few.
func (d *describer) point(m Moment, before [][]float32) []float32 {
	var point []float32
	if m.Features == nil {
		point = slices.Clone(before[len(before)-1][:d.pointLength()-len(lags)])
	} else {
		point = append(project(d.Streams, m.Features), m.Cues...)
		d.standardise(point, d.projected())
	}
	look := point[:len(d.Streams[0].Axes)]
	for _, lag := range lags {
		var change []float32
		if len(before) > 0 {
			change = vec.Difference(look, before[max(len(before)-lag, 0)][:len(look)])
		}
		point = append(point, float32(math.Log(math.Sqrt(float64(vec.Dot(change, change)))+0.03)))
	}
	d.standardise(point, len(point)-len(lags))
	return point
}

// standardise changes a point from some place on.
func (d *describer) standardise(point []float32, from int) {
	for i, first := from, d.projected(); i < len(point); i++ {
		point[i] = (point[i] - d.Centre[i-first]) * d.Scale[i-first]
	}
}

func (d *describer) makePoolers() error {
	d.poolers = nil
	for s, at := 0, 0; d.Negatives != nil && s < len(d.Streams); s++ {
		length := len(d.Streams[s].Axes)
		pooler, err := pooling.New(pooling.Default(), pooling.Statistics{Mean: make([]float32, length), Scale: 1}, columns(d.Negatives, at, length))
		if err != nil {
			return err
		}
		d.poolers, at = append(d.poolers, pooler), at+length
	}
	return nil
}

func columns(rows [][]float32, first, count int) (part [][]float32) {
	for _, row := range rows {
		part = append(part, row[first:][:count])
	}
	return part
}

// window pools the points of some spans round one. Beyond the ends, the first and the last point are repeated.
func (d *describer) window(points [][]float32, centre int, spans []span) (window []float32) {
	for _, s := range spans {
		bag := make([][]float32, s.last-s.first+1)
		for i := range bag {
			bag[i] = points[min(max(centre+s.first+i, 0), len(points)-1)]
		}
		pooled, at := vec.Mean(bag), 0
		for stream, pooler := range d.poolers {
			length := len(d.Streams[stream].Axes)
			at += copy(pooled[at:][:length], pooler.Pool(columns(bag, at, length)))
		}
		window = append(window, pooled...)
	}
	return window
}
