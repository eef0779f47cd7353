package opinion

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"actionrec/internal/stream"
	"actionrec/internal/vec"
	"actionrec/internal/zeroshot"
	"actionrec/learn"
	"actionrec/video"
)

var classes = []string{"JumpingJack", "PullUps", "PushUps"}

func firstAnswer(familiarity float64, probabilities ...float64) learn.Result {
	return learn.Verdict{Probabilities: probabilities, Familiarity: familiarity}.Result(classes, false)
}

// seeing stands in for the network with the embeddings of some names.
func seeing(asked *int, err error, names ...string) func(video.Clip) ([][]float32, error) {
	return func(video.Clip) ([][]float32, error) {
		*asked++
		return zeroshot.Shipped(names...), err
	}
}

func newSecond(missing func(error)) *Second {
	return &Second{first: classes, names: func() names { return namesFor(classes) }, missing: missing}
}

func TestTheSecondAnswersUnlessTheFirstIsSure(t *testing.T) {
	still := learn.Verdict{Probabilities: []float64{0.4, 0.3, 0.3}}.Result(classes, true)
	for name, c := range map[string]struct {
		first     learn.Result
		seen      []string
		label, by string
	}{
		"sure":               {firstAnswer(3, 0.998, 0.001, 0.001), []string{"playing guitar"}, "JumpingJack", learn.ByFirst},
		"still":              {still, []string{"playing guitar"}, learn.Unknown, learn.ByFirst},
		"another action":     {firstAnswer(-2, 0.9, 0.05, 0.05), []string{"playing guitar"}, "playing guitar", learn.BySecond},
		"one of our classes": {firstAnswer(0, 0.2, 0.2, 0.6), []string{"pull ups"}, "PullUps", learn.BySecond},
		"a Kinetics name":    {firstAnswer(0, 0.2, 0.6, 0.2), []string{"push up"}, "PushUps", learn.BySecond},
		"neither is sure":    {firstAnswer(-2, 0.4, 0.3, 0.3), zeroshot.Kinetics400(), learn.Unknown, learn.BySecond},
	} {
		asked := 0
		got, _, err := newSecond(nil).review(t.Context(), video.Clip{}, c.first, seeing(&asked, nil, c.seen...))
		if err != nil || got.Label != c.label || got.By != c.by || (asked > 0) != (c.by == learn.BySecond) {
			t.Errorf("%s: %s by %s, asked %d times: %v", name, got.Label, got.By, asked, err)
		}
	}
	if labels := newSecond(nil).Classes(); len(labels) != 3+400-2 || slices.Contains(labels, "pull ups") {
		t.Errorf("%d labels", len(labels))
	}
}

func TestTheFirstModelTipsACloseCallOnlyOnFamiliarVideo(t *testing.T) {
	// Between two names, a little nearer to the second.
	seen := slices.Concat(slices.Repeat([]string{"pull ups"}, 100), slices.Repeat([]string{"playing guitar"}, 101))
	n, embedding := namesFor(classes), make([]float32, len(zeroshot.Shipped("pull ups")[0]))
	for _, text := range zeroshot.Shipped(seen...) {
		vec.Add(embedding, float32(1/math.Sqrt(float64(vec.Dot(text, text)))), text)
	}
	for familiarity, want := range map[float64][2]string{0.5: {"PullUps", learn.ByFirst}, -5: {"playing guitar", learn.BySecond}} {
		got := n.weigh(firstAnswer(familiarity, 0.1, 0.8, 0.1).Top, embedding).Result(n.labels, false)
		if got.Label != want[0] || got.By != want[1] {
			t.Errorf("at a familiarity of %v: %s by %s", familiarity, got.Label, got.By)
		}
	}
}

func TestWithoutTheNetworkTheFirstAnswerStands(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var told []error
		asked, offline, first := 0, errors.New("offline"), firstAnswer(0.2, 0.2, 0.6, 0.2)
		s := newSecond(func(err error) { told = append(told, err) })
		if _, _, err := s.review(t.Context(), video.Clip{}, first, seeing(new(int), video.Errorf("a.mp4", "damaged"))); !video.IsError(err) {
			t.Errorf("a bad video gives %v", err)
		}
		ended, end := context.WithCancel(t.Context())
		end()
		if _, _, err := s.review(ended, video.Clip{}, first, seeing(new(int), ended.Err())); !errors.Is(err, context.Canceled) {
			t.Errorf("an interruption gives %v", err)
		}
		for range 3 {
			if got, _, err := s.review(t.Context(), video.Clip{}, first, seeing(&asked, offline)); err != nil || got.Label != "PullUps" || got.By != learn.ByFirst {
				t.Errorf("%s by %s: %v", got.Label, got.By, err)
			}
			time.Sleep(retryAfter * 2 / 3)
		}
		if asked != 2 || !slices.Equal(told, []error{offline}) {
			t.Errorf("tried %d times, and told of %v", asked, told)
		}
	})
}

func TestLiveWindowsNeverWaitAndGetOnlyTheirOwnShot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		runs := 0
		b := &background{embed: func(g *stream.Glimpse) []float32 {
			runs++
			time.Sleep(500 * time.Millisecond)
			return []float32{float32(g.Shot)}
		}}
		start := time.Now()
		for i := range 30 {
			shot := 1 + i/15
			got, _ := b.latest(&stream.Observation{Sample: video.Sample{Time: float64(i) / 5}, Glimpse: &stream.Glimpse{Shot: shot}})
			if ready := i%15 >= 3; ready != (got != nil) || (ready && got[0] != float32(shot)) || time.Since(start) != time.Duration(i)*time.Second/5 {
				t.Errorf("sample %d of shot %d has %v at %v", i, shot, got, time.Since(start))
			}
			time.Sleep(time.Second / 5)
		}
		if b.Wait(); runs != 6 {
			t.Errorf("%d runs in 6 s", runs)
		}
	})
}
