package learn

import (
	"fmt"

	"actionrec/internal/fingerprint"
	"actionrec/video"
)

// eachCopy pairs each sample with the first that has the same bytes: in the same stretch, and also, with sameStretch
// false, in any stretch where neither has a group. Only files whose quick fingerprints meet are read whole.
func eachCopy(samples []trainingSample, reader *fingerprint.Reader, visit func(first, other trainingSample, sameStretch bool)) {
	paths, suspect := map[uint64]string{}, map[uint64]bool{}
	for _, s := range samples {
		if path, met := paths[s.fingerprint]; met && path != s.Path {
			suspect[s.fingerprint] = true
		}
		paths[s.fingerprint] = s.Path
	}
	firsts := map[string]trainingSample{}
	meet := func(key string, s trainingSample, sameStretch bool) {
		if first, met := firsts[key]; met {
			visit(first, s, sameStretch)
		} else {
			firsts[key] = s
		}
	}
	for _, s := range samples {
		if !suspect[s.fingerprint] {
			continue
		}
		if content, err := reader.Whole(s.Path); err == nil { // a file that cannot be read is reported when it is decoded
			if meet(content+"/"+s.Stretch(), s, true); s.Group == "" {
				meet(content, s, false)
			}
		}
	}
}

// CheckCopies refuses clips that hold the same footage under two labels.
func CheckCopies(clips []video.Clip) (err error) {
	eachCopy(samplesOf(clips, fingerprint.Quick), new(fingerprint.Reader), func(first, other trainingSample, sameStretch bool) {
		if err == nil && sameStretch && first.Label != other.Label {
			err = LabelError{fmt.Errorf("%s is a copy of %s, but they are labelled %q and %q; remove one", other.Path+other.Stretch(), first.Path, other.Label, first.Label)}
		}
	})
	return err
}

// joinCopies sets the samples' groups so that copies share one, since a copy in another fold would give the answer away.
func joinCopies(samples []trainingSample, reader *fingerprint.Reader) {
	joined := map[string]string{}
	root := func(s trainingSample) string {
		group := s.GroupOrPath()
		for joined[group] != "" {
			group = joined[group]
		}
		return group
	}
	eachCopy(samples, reader, func(first, other trainingSample, _ bool) {
		if a, b := root(first), root(other); a != b {
			joined[max(a, b)] = min(a, b)
		}
	})
	for i, s := range samples {
		samples[i].group = root(s)
	}
}

func samplesOf(clips []video.Clip, identify func(path string) uint64) (samples []trainingSample) {
	for _, clip := range clips {
		samples = append(samples, trainingSample{Clip: clip, fingerprint: identify(clip.Path)})
	}
	return samples
}
