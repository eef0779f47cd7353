package events

import (
	"crypto/rand"
	"math"
	"sync"
	"time"
)

// A Notice says that a live event has started or ended.
type Notice struct {
	Type  string `json:"type"` // start or end
	ID    string `json:"id"`   // the same in both of an event's notices
	Label string `json:"label"`
	// Time is when it started or ended, on the wall clock.
	Time  time.Time `json:"time"`
	Video string    `json:"video"`
	// Start and End are in seconds from the first frame.
	Start float64 `json:"start"`
	End   float64 `json:"end,omitempty"`
}

// An Announcer turns the labels of live video into notices. It is safe for concurrent use.
type Announcer struct {
	Video string
	// Least is how many seconds a label must last to count. An event is announced, or ended, that much later.
	Least float64
	Send  func(Notice) error

	lock sync.Mutex
	open Notice // the start of the event under way, or zero
	// The latest sample, the first of those that have its label, and the first since the open event's label was last seen.
	latest, first, lapse sighting
}

type sighting struct {
	label   string
	seconds float64
	clock   time.Time
}

// See takes the label of each sample, with its seconds from the first frame and its time on the wall clock.
func (a *Announcer) See(label string, seconds float64, clock time.Time) error {
	a.lock.Lock()
	defer a.lock.Unlock()
	if a.latest = (sighting{label, math.Round(1000*seconds) / 1000, clock.Round(time.Millisecond)}); label != a.first.label {
		a.first = a.latest
	}
	if label == a.open.Label {
		a.lapse = sighting{}
		return nil
	} else if a.lapse.label == "" {
		a.lapse = a.latest
	}
	if a.latest.seconds-a.lapse.seconds < a.Least {
		return nil
	}
	if err := a.end(); err != nil || label == Background || a.latest.seconds-a.first.seconds < a.Least {
		return err
	}
	a.open, a.lapse = Notice{Type: "start", ID: rand.Text(), Label: label, Time: a.first.clock, Video: a.Video, Start: a.first.seconds}, sighting{}
	return a.Send(a.open)
}

// Break ends any event at the latest sample, since the video has ended or dropped. More samples may follow.
func (a *Announcer) Break() error {
	a.lock.Lock()
	defer a.lock.Unlock()
	if a.lapse.label == "" {
		a.lapse = a.latest
	}
	defer func() { a.first, a.lapse = sighting{}, sighting{} }()
	return a.end()
}

func (a *Announcer) end() error {
	ended := a.open
	if a.open = (Notice{}); ended.ID == "" {
		return nil
	}
	ended.Type, ended.Time, ended.End = "end", a.lapse.clock, a.lapse.seconds
	return a.Send(ended)
}
