package bulk

import (
	"sync"

	"actionrec/internal/store"
	"actionrec/video"
)

// A Meter tells the percentage that is done of some long videos, which it weighs by their bytes. It is safe for concurrent use.
type Meter struct {
	lock         sync.Mutex
	sizes, parts []float64
	done, total  float64
	told         int
	tell         func(done, total int)
}

// NewMeter tells of 0 at once.
func NewMeter(clips []video.Clip, tell func(done, total int)) *Meter {
	m := &Meter{parts: make([]float64, len(clips)), tell: tell}
	for _, clip := range clips {
		origin, _ := store.OriginOf(clip.Source()) // a bad video is reported when its turn comes
		m.sizes, m.total = append(m.sizes, float64(origin.Bytes+1)), m.total+float64(origin.Bytes+1)
	}
	tell(0, 100)
	return m
}

// Set takes the part of one clip that is done, from 0 to 1.
func (m *Meter) Set(clip int, part float64) {
	m.lock.Lock()
	defer m.lock.Unlock()
	if part = min(part, 1); part > m.parts[clip] {
		m.done, m.parts[clip] = m.done+(part-m.parts[clip])*m.sizes[clip], part
	}
	if percent := int(100*m.done/m.total + 1e-6); percent > m.told {
		m.told = percent
		m.tell(percent, 100)
	}
}
