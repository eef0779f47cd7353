package decode

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strings"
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
	// Some cameras take theirs in the path, as /user=admin&password=1, and RTMP's path is a key.
	path := address.Path
	if at := strings.IndexAny(path, "=&;"); at >= 0 {
		path = path[:strings.LastIndex(path[:at], "/")+1]
	}
	if strings.HasPrefix(address.Scheme, "rtmp") {
		path = ""
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: path}).String()
}

// Stream returns a feed from an address that FFmpeg reads, such as RTSP or HTTP. Its errors start with [StreamName].
// Times run on while it reconnects.
func (o StreamOptions) Stream(address *url.URL) Feed {
	return func(ctx context.Context, plans []Plan, threads Threads, use func(Sample) error) error {
		w := watcher{liveSampler: newLiveSampler(plans, threads, use)}
		defer w.close()
		err := o.follow(ctx, address, &w)
		if err != nil {
			err = fmt.Errorf("%s: %w", StreamName(address), err)
		}
		return cmp.Or(w.refusal, ctx.Err(), err)
	}
}

func (o StreamOptions) follow(ctx context.Context, address *url.URL, w *watcher) error {
	security := &tls.Config{InsecureSkipVerify: o.Insecure}
	var deadline time.Time
	for pause := time.Duration(0); ; {
		before := w.previous
		c, err := connect(ctx, address, security)
		if err == nil {
			if c.isRecording() && before >= 0 {
				c.close()
				return nil // the broadcast has ended, and is now on offer as a recording
			}
			err = w.watch(ctx, c)
			if c.close(); err != nil || c.isRecording() {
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
