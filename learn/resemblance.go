package learn

import (
	"cmp"
	"math"
	"slices"

	"actionrec/internal/vec"
	"actionrec/motion"
	"actionrec/recipe"
)

// A resemblance decides when a video is unknown to a model with too few classes to hold any out, or too few clips.
// It needs no examples of other actions: a video must be about as like some class's clips as those are like each other.
type resemblance struct {
	Shares []float64 // by stream
	// Centres are the means of the clips' directions, by class and then by stream. So a product with one is a mean cosine.
	Centres    []vec.Rows
	Thresholds []float64 // by class
}

const (
	// A class's threshold is its streams' floor, and this share of the mean cosine between its own groups.
	cohesionShare = 0.25
	// usualCohesion stands in for that of a class with one group, whose clips are far more alike than new ones will be.
	usualCohesion = 0.2
	// resemblanceSpread is about that of the right answers.
	resemblanceSpread = 0.06
	// With this many right answers on held-out groups, those set the level.
	measuredAnswers = 24
)

// standing returns a stream's weight, and its floor: about the cosine that unrelated footage reaches. Both were chosen with the default recipe,
// on groups 08 to 16 of ucf20 and half of everyday.
func standing(s recipe.Stream) (weight, floor float64) {
	switch {
	case s.IsMotion():
		return 3, 0.04
	case s.ReadsFlow():
		return 0.4, 0.18
	}
	return 1, 0.134
}

// directions returns unit vectors from the negative bag's mean, which takes away what all pictures share. A motion stream's are centred by its vocabulary.
func (m *Model) directions(meanFeatures [][]float32) (all vec.Rows) {
	for stream, feature := range meanFeatures {
		direction := slices.Clone(feature)
		if negatives := m.content.Streams[stream].Negatives; len(negatives) > 0 {
			vec.Add(direction, -1, vec.Mean(negatives))
		}
		switch s := m.content.Recipe.Streams[stream]; {
		case s.IsMotion() && s.Vocabulary.Encoding == motion.Fisher:
			// Signs keep the few large values of common motions from deciding.
			for i, value := range direction {
				direction[i] = float32(cmp.Compare(value, 0))
			}
		case !s.IsMotion() && s.Input != recipe.Bags:
			keepExcess(direction)
		}
		vec.Unit(direction)
		all = append(all, direction)
	}
	return all
}

// keepExcess leaves only the values above zero, centred: two videos are not alike for lacking the same things.
func keepExcess(values []float32) {
	var sum float32
	for _, value := range values {
		sum += max(value, 0)
	}
	for i, value := range values {
		values[i] = max(value, 0) - sum/float32(len(values))
	}
}

func (r *resemblance) between(a, b vec.Rows) (sum float64) {
	for stream, share := range r.Shares {
		sum += share * float64(vec.Dot(a[stream], b[stream]))
	}
	return sum
}

func (r *resemblance) familiarity(directions vec.Rows) float64 {
	best := math.Inf(-1)
	for class, centre := range r.Centres {
		best = max(best, r.between(directions, centre)-r.Thresholds[class])
	}
	return best / resemblanceSpread
}

// fitResemblance takes the samples by class, and tells which of them are right answers. It sets none where
// there are few of those and no floor is known: where the only negatives are white noise, or for a user's own features.
func (f *fitting) fitResemblance(members [][]trainingSample, noise []recipe.Input, right func(trainingSample) bool) *Rejections {
	r, streams := &resemblance{}, f.content.Recipe.Streams
	hasFloor := func(s recipe.Stream) bool { return s.Input != recipe.Bags && !slices.Contains(noise, s.Input) }
	floored := slices.ContainsFunc(streams, hasFloor)
	var floor, total float64
	for _, s := range streams {
		weight, least := standing(s)
		if floored && !hasFloor(s) {
			weight = 0
		}
		r.Shares, floor, total = append(r.Shares, weight), floor+weight*least, total+weight
	}
	for stream := range r.Shares {
		r.Shares[stream] /= total
	}
	// Each further class gives a video another chance to resemble one.
	floor = floor/total + 0.01*math.Log2(float64(min(len(members), 4))/2)

	var margins []float64 // of the right answers, against their class's other groups
	for _, class := range members {
		centre, cosines := r.measure(f.Model, class)
		cohesion, count := 0.0, 0
		for _, cosine := range cosines {
			if !math.IsNaN(cosine) {
				cohesion, count = cohesion+cosine, count+1
			}
		}
		if count == 0 {
			cohesion, count = usualCohesion, 1
		}
		threshold := floor + cohesionShare*cohesion/float64(count)
		r.Centres, r.Thresholds = append(r.Centres, centre), append(r.Thresholds, threshold)
		for i, s := range class {
			if !s.mirrored && !math.IsNaN(cosines[i]) && right(s) {
				margins = append(margins, cosines[i]-threshold)
			}
		}
	}
	if len(margins) < measuredAnswers {
		if floored {
			f.content.Rejection.Resemblance = r
		}
		return nil
	}
	slices.Sort(margins)
	shift := margins[mostLost(len(margins))]
	if floored && shift > 0 {
		shift /= 2 // clips from one camera are more alike than those that it will film later
	}
	for class := range r.Thresholds {
		r.Thresholds[class] += shift
	}
	f.content.Rejection.Resemblance = r
	return &Rejections{shareBelow(margins, shift), math.NaN()}
}

// measure returns a class's centre, and each sample's mean cosine with those of the other groups, or NaN if there are none.
func (r *resemblance) measure(m *Model, class []trainingSample) (centre vec.Rows, cosines []float64) {
	sumOf := func(samples []int) (sum vec.Rows) {
		for _, i := range samples {
			directions := m.directions(class[i].means)
			if sum == nil {
				sum = directions
				continue
			}
			for stream, direction := range directions {
				vec.Add(sum[stream], 1, direction)
			}
		}
		return sum
	}
	groups := map[string][]int{}
	for i, s := range class {
		groups[s.group] = append(groups[s.group], i)
	}
	centre, cosines = sumOf(vec.Evenly(len(class), len(class))), slices.Repeat([]float64{math.NaN()}, len(class))
	for _, group := range groups {
		others := len(class) - len(group)
		if others == 0 {
			break
		}
		own := sumOf(group)
		for _, i := range group {
			directions := m.directions(class[i].means)
			cosines[i] = (r.between(directions, centre) - r.between(directions, own)) / float64(others)
		}
	}
	for _, sum := range centre {
		vec.Scale(sum, 1/float32(len(class)))
	}
	return centre, cosines
}

// fits reports whether one that was read from a file, or none, suits a model.
func (r *resemblance) fits(c *modelContent) bool {
	if r == nil {
		return true
	}
	fits := len(r.Shares) == len(c.Streams) && len(r.Thresholds) == len(c.Classes) && vec.HasShape(r.Centres, len(c.Classes), len(c.Streams))
	for class := 0; fits && class < len(r.Centres); class++ {
		fits = slices.EqualFunc(r.Centres[class], c.Streams, func(centre []float32, s streamContent) bool { return len(centre) == len(s.Statistics.Mean) })
	}
	return fits
}
