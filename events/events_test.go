package events

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestFlattenGivesEachMomentItsShortestEvent(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		var all []Event
		for range random.IntN(8) {
			start := 10 * random.Float64()
			all = append(all, Event{start, start + 5*random.Float64(), string(rune('a' + random.IntN(3)))})
		}
		flat := Flatten(all)
		for range 50 {
			time, want := 16*random.Float64(), Event{End: math.Inf(1), Label: Background}
			for _, e := range all {
				if e.Start <= time && time < e.End && e.Seconds() < want.Seconds() {
					want = e
				}
			}
			if got := LabelAt(flat, time); got != want.Label {
				t.Fatalf("%v at %g: %s, and not %s", all, time, got, want.Label)
			}
		}
	}
	if got := Flatten([]Event{{2, 3, "a"}, {0, 2, "a"}, {1, 2, Background}}); !slices.Equal(got, []Event{{0, 3, "a"}}) {
		t.Errorf("events that touch: %v", got)
	}
}

func TestScoresOfAWorkedExample(t *testing.T) {
	annotated := []Event{{0, 10, "a"}, {12, 14, "b"}, {16, 18, "b"}}
	// Two pieces of one event, with overlaps of 0.3 and 0.6; a hit; a wrong label; and a false alarm.
	found := []Event{{0, 3, "a"}, {4, 10, "a"}, {12, 14, "b"}, {16, 18, "a"}, {19, 20, "b"}}
	s := ScoreAll([]Comparison{Compare("v", 0, 20, annotated, found)})
	got := []float64{s.TimeRight, s.Loose.Precision, s.Loose.Recall, s.Strict.F1, s.BackgroundRight, s.Classes[0].Strict.Precision, s.Classes[1].TimeRight}
	want := []float64{11. / 14, 2. / 5, 2. / 3, 0.5, 5. / 6, 1. / 3, 0.5}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-9 }) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := Summarise(annotated[1:]); !slices.Equal(got, []Total{{"b", 2, 4, 1}}) {
		t.Errorf("summary %v", got)
	}
}

func TestEachLiveEventStartsOnceAndEndsOnce(t *testing.T) {
	for least, want := range map[float64]string{0: "a1 a1-4 b4 b4-5 a5 a5-8 b10 b10-12 b14 b14-14 ", 2: "a1 a1-8 b10 b10-12 "} {
		got, ids := "", map[string]int{}
		a := Announcer{Least: least, Send: func(n Notice) error {
			at := max(n.Start, n.End)
			if ids[n.ID]++; n.Time.Unix() != int64(at) || (n.Type == "end") != (ids[n.ID] == 2) {
				t.Errorf("%+v", n)
			}
			got += strings.TrimSuffix(fmt.Sprint(n.Label, n.Start, "-", n.End), "-0") + " "
			return nil
		}}
		for second, label := range ".aaabaaa..bbb|b|" {
			if label == '|' {
				_ = a.Break()
			} else {
				_ = a.See(strings.Replace(string(label), ".", Background, 1), float64(second), time.Unix(int64(second), 0))
			}
		}
		if got != want {
			t.Errorf("at least %g s: %s", least, got)
		}
	}
}
