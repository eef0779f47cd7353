package timeline

// An answerer is the model that answered from the end of the one before until a time.
type answerer struct {
	by    string
	until float64
}

func noteAnswerer(all []answerer, by string, until float64) []answerer {
	if last := len(all) - 1; last >= 0 && all[last].by == by {
		all = all[:last]
	}
	return append(all, answerer{by, until})
}

// withAnswerers gives each segment the model that answered for most of it.
func withAnswerers(segments []Segment, all []answerer) []Segment {
	for i := range segments {
		s, seconds := &segments[i], map[string]float64{}
		for from := s.Start; len(all) > 0; from, all = max(from, all[0].until), all[1:] {
			if seconds[all[0].by] += max(min(all[0].until, s.End)-from, 0); seconds[all[0].by] > seconds[s.By] {
				s.By = all[0].by
			}
			if all[0].until > s.End {
				break
			}
		}
	}
	return segments
}
