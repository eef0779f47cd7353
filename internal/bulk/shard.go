package bulk

import (
	"fmt"

	"actionrec/internal/fingerprint"
	"actionrec/video"
)

// A Shard is part Part, from 1, of Of. The zero value is the whole.
type Shard struct{ Part, Of int }

// Has goes by a clip's name alone, so that neither the order of the clips nor new ones move it to another shard.
func (s Shard) Has(c video.Clip) bool {
	return s.Of == 0 || int(fingerprint.Of("shard", c.UniqueName())%uint64(s.Of)) == s.Part-1
}

// Validate reports a part that does not exist.
func (s Shard) Validate() error {
	if s != (Shard{}) && (s.Part < 1 || s.Part > s.Of) {
		return fmt.Errorf("there is no shard %d of %d: they count from 1", s.Part, s.Of)
	}
	return nil
}
