package decode

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"math"
	"net/url"
	"time"
)

// The causes that the feed of [Stream] wraps in its errors.
var (
	ErrNoStream    = errors.New("no video comes from it")
	ErrStreamLost  = errors.New("the stream broke off")
	ErrCertificate = errors.New("its certificate cannot be trusted")
)

// DefaultReconnect is long enough for a camera to restart.
const DefaultReconnect = 2 * time.Minute

// StreamOptions say how to connect to a stream.
type StreamOptions struct {
	// Insecure accepts any certificate, such as one that a camera signed itself.
	Insecure bool
	// Reconnect is how long to keep trying after a live stream drops.
	Reconnect time.Duration
	// Dropped, if set, is called when it does.
	Dropped func()
}

// Stream is [StreamOptions.Stream], checking certificates and reconnecting for [DefaultReconnect].
func Stream(address *url.URL) Feed { return StreamOptions{Reconnect: DefaultReconnect}.Stream(address) }

// StreamName returns an address without the parts that may hold a password.
func StreamName(address *url.URL) string {
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

// Stream returns a feed from an address that FFmpeg reads, such as RTSP or HTTP. Its errors start with [StreamName].
// Times run on while it reconnects.
func (o StreamOptions) Stream(address *url.URL) Feed {
	return func(ctx context.Context, plans []Plan, threads Threads, use func(Sample) error) error {
		var useErr error
		w := watcher{liveSampler: newLiveSampler(plans, threads, func(s Sample) error { useErr = use(s); return useErr })}
		defer w.close()
		err := o.follow(ctx, address, &w)
		if err != nil {
			err = fmt.Errorf("%s: %w", StreamName(address), err)
		}
		return cmp.Or(useErr, ctx.Err(), err)
	}
}

func (o StreamOptions) follow(ctx context.Context, address *url.URL, w *watcher) error {
	security := &tls.Config{InsecureSkipVerify: o.Insecure}
	var deadline time.Time
	for pause := time.Duration(0); ; {
		before := w.previous
		c, err := connect(ctx, address, security)
		if err == nil {
			finite := c.sized || c.length > 0
			if finite && before >= 0 {
				c.close()
				return nil // the broadcast has ended, and is now on offer as a recording
			}
			err = w.watch(ctx, c)
			if c.close(); err != nil || finite {
				return err
			}
		}
		if refusal, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
			return fmt.Errorf("%w: %w", ErrCertificate, refusal.Err)
		}
		if w.previous < 0 {
			return fmt.Errorf("%w (%w); check the address, and any name and password in it", ErrNoStream, cmp.Or(err, errors.New("no frame decodes")))
		}
		if w.previous > before {
			if deadline, pause = time.Now().Add(o.Reconnect), 0; o.Dropped != nil && o.Reconnect > 0 && ctx.Err() == nil {
				o.Dropped()
			}
		}
		if !time.Now().Before(deadline) {
			return ErrStreamLost
		}
		pause = min(max(2*pause, 250*time.Millisecond), 2*time.Second)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(pause, time.Until(deadline))):
		}
	}
}

// A watcher samples one connection after another, on one clock.
type watcher struct {
	*liveSampler
	seen time.Time // when the last frame was
}

// watch returns when the connection's packets run out.
func (w *watcher) watch(ctx context.Context, c *connection) error {
	// A file comes all at once, and HLS in bursts. Anything else is used as it arrives, so that nothing waits in a buffer.
	finite, format := c.sized || c.length > 0, c.demuxer.format
	paced, timed := finite || format == "hls" || format == "dash", c.demuxer.hasTimestamps() && format != "mpjpeg"
	var sendErr error
	var stamps clock
	start, previous := time.Now(), math.NaN()
	d := newDecoder(c.track, 1, func() *packet { // each of a decoder's threads would hold a frame back
		if len(c.arrivals) == 0 {
			sendErr = cmp.Or(sendErr, w.send())
		}
		a, ok := <-c.arrivals
		if w.hold(); !ok || sendErr != nil {
			return nil
		}
		stamps.repair(a.packet, c.unit)
		if a.time = c.unit.seconds(a.shown); !timed && !paced {
			a.time = a.at.Sub(start).Seconds() // a camera's JPEGs carry no times, and FFmpeg makes some up
		}
		return a.packet
	})
	defer d.close()
	var pace pacer
	var now, interval float64
	for frame := d.grab(); frame != nil && sendErr == nil; frame = d.grab() {
		if frame.hidden {
			continue
		}
		first, step := pace.start.IsZero(), frame.time-previous
		previous = frame.time
		switch waited := time.Since(w.seen).Seconds(); {
		case first && w.previous < 0:
		case first || (!finite && math.Abs(step) > max(2*waited, 5)):
			// The stream's own clock says nothing of how long it was away.
			now, pace = w.previous+max(waited, interval), pacer{}
			if first {
				w.skip([2]float64{w.previous, now})
			}
		case step > 0:
			now, interval = now+step, step
		default:
			now += cmp.Or(interval, 1.0/25)
		}
		if !paced {
			pace.start = start
			sendErr = w.sendIfDue()
		} else if wanted, err := w.wait(ctx, &pace, now); err != nil {
			return err
		} else if !wanted && finite {
			continue
		}
		w.hold()
		if err := w.takeShape(d.format.size, d.format.pixelShape, c.track.upright); err != nil {
			return err
		}
		if w.seen = time.Now(); d.retrieve(w.converter, now) == nil {
			sendErr = cmp.Or(sendErr, w.add(now))
		}
	}
	if err := cmp.Or(sendErr, d.err, w.send()); err != nil || !finite || now+interval >= 0.9*c.length {
		return err
	}
	return ErrStreamLost
}
