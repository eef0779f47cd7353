package decode

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func TestLiveSamplesKeepTheirRateAndSpanAtAnyFrameRate(t *testing.T) {
	random, picture := rand.New(rand.NewPCG(2, 2)), &RGB{Width: 64, Height: 48, Pix: make([]uint8, 3*64*48)}
	for _, rate := range []float64{5, 10, 15, 24, 30, 60, 120} {
		frames, samples := 0.0, 0
		feed := Pictures(func(context.Context) (*RGB, float64, error) {
			if frames++; frames > 10*rate+1 {
				return nil, 0, io.EOF
			}
			return picture, (frames + 0.1*random.Float64()) / rate, nil
		})
		plan := Plan{Rate: 5, Colour: []Size{{}}, Pairs: 5, Interval: 0.04, Grey: Size{ShortSide: 24}}
		err := feed(t.Context(), []Plan{plan}, Threads{}, func(s Sample) error {
			newest := s.Stack[len(s.Stack)-1]
			if samples++; len(s.Stack) < 2 || len(s.Stack) > 6 || s.Time-newest.Time > 0.04 || math.Abs(newest.Time-s.Stack[0].Time-0.2) > 0.09 || newest.Rect.Dx() != 32 {
				t.Errorf("%g fps: %d frames from %.3f s to %.3f s", rate, len(s.Stack), s.Stack[0].Time, newest.Time)
			}
			return nil
		})
		if !errors.Is(err, io.EOF) || samples < 49 || samples > 50 {
			t.Errorf("%g fps: %d samples in 10 s, and %v", rate, samples, err)
		}
	}
}

func TestAPacerCatchesUpOrElseUsesEveryFrame(t *testing.T) {
	for _, c := range []struct {
		each, stall time.Duration
		least, most int // frames used
		seconds     float64
	}{{time.Millisecond, 0, 250, 250, 10}, {time.Millisecond, 2 * time.Second, 200, 210, 10}, {80 * time.Millisecond, 0, 230, 249, 20}} {
		synctest.Test(t, func(t *testing.T) {
			clock, used, start := pacer{}, 0, time.Now()
			for frame := range 250 {
				if time.Sleep(c.each); frame == 100 {
					time.Sleep(c.stall)
				}
				if clock.due(t.Context(), float64(frame)/25) {
					used++
				}
			}
			if took := time.Since(start).Seconds(); used < c.least || used > c.most || math.Abs(took-c.seconds) > 0.1 {
				t.Errorf("%+v: %d frames in %g s", c, used, took)
			}
		})
	}
}

// The superuser may open anything, so no real device can show this in every test run.
func TestACameraThatMayNotBeOpenedSaysHowToGetAccess(t *testing.T) {
	err := cameraError("/dev/video0", &fs.PathError{Op: "open", Err: syscall.EACCES})
	if !errors.Is(err, ErrNoPermission) || !strings.Contains(err.Error(), "usermod -aG video") {
		t.Error(err)
	}
}
