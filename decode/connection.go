package decode

// #include "native.h"
import "C"

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net/http"
	"net/url"
	"runtime/cgo"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
)

// patience is how long a stream may send nothing. HLS sends nothing for as long as a segment lasts.
const patience, segmentPatience = 10 * time.Second, 30 * time.Second

var errSilent = errors.New("the server sends nothing")

// A connection reads a stream's packets ahead of their decoding.
type connection struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	watchdog *time.Timer
	handle   cgo.Handle
	client   *http.Client
	demuxer  *demuxer
	failure  error // of the last download, which FFmpeg would not pass on

	// These are set once it is open.
	track    *track
	unit     tick
	format   string
	timed    bool    // its packets say when they were filmed. A camera's JPEGs do not, and FFmpeg makes times up
	sized    bool    // it is a file on a web server
	length   float64 // seconds, if it is a recording that says so
	arrivals chan arrival
	cutOff   atomic.Bool // the file's download failed part-way
}

type arrival struct {
	*packet
	at time.Time
}

// connect opens a stream, and waits for its first key frame.
func connect(ctx context.Context, address *url.URL, security *tls.Config) (*connection, error) {
	c := &connection{demuxer: newDemuxer(), client: newWebClient(address, security)}
	c.ctx, c.cancel = context.WithCancelCause(ctx)
	c.handle, c.watchdog = cgo.NewHandle(c), time.AfterFunc(patience, func() { c.cancel(errSilent) })
	err := c.open(*address, security)
	var first *packet
	if err == nil {
		c.demuxer.choose(anyTrack)
		c.demuxer.readOnlyVideo()
		for first = c.read(); first != nil && !first.key; {
			first = c.read()
		}
	}
	if first == nil {
		err = cmp.Or(context.Cause(c.ctx), c.failure, err, errors.New("it has no video stream"))
		c.close()
		return nil, err
	}
	c.track, c.unit = c.demuxer.track(), tickOf(c.demuxer.video)
	c.format, c.timed = c.demuxer.format, c.demuxer.hasTimestamps() && c.demuxer.format != "mpjpeg"
	c.length, _ = c.demuxer.declaredDuration()
	const queued = 256 // packets
	c.arrivals = make(chan arrival, queued)
	go func() {
		defer close(c.arrivals)
		for p := first; p != nil && c.ctx.Err() == nil; p = c.read() {
			c.arrivals <- arrival{p, time.Now()}
		}
		c.cutOff.Store(c.sized && c.demuxer.context.pb.error == C.AVERROR_EXTERNAL)
	}()
	return c, nil
}

func (c *connection) close() {
	if c.cancel(nil); c.arrivals != nil {
		for range c.arrivals {
		}
		c.track.close()
	}
	c.watchdog.Stop()
	c.demuxer.close()
	c.client.CloseIdleConnections()
	c.handle.Delete()
}

func (c *connection) isRecording() bool { return c.sized || c.length > 0 }

// brokeOff reports, once the packets have run out, that the last of them was not the server's last.
func (c *connection) brokeOff() bool {
	return c.ctx.Err() != nil || c.cutOff.Load()
}

// comesInBursts is true of a recording, which comes all at once, and of segments. Anything else is used as it arrives.
func (c *connection) comesInBursts() bool {
	return c.isRecording() || c.format == "hls" || c.format == "dash"
}

func (c *connection) read() *packet {
	if c.demuxer.format == "hls" {
		c.watchdog.Reset(segmentPatience)
	} else {
		c.watchdog.Reset(patience)
	}
	defer c.watchdog.Stop()
	return c.demuxer.readVideo().keep()
}

func (c *connection) open(address url.URL, security *tls.Config) error {
	// FFmpeg makes no TLS connection of its own.
	options := map[string]string{"protocol_blacklist": "tls,https", "rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}
	if address.Scheme == "http" || address.Scheme == "https" {
		address.User = nil
		return c.openWeb(&address, security)
	}
	if _, ok := tunnelled[address.Scheme]; ok {
		plain, err := tunnel(c.ctx, address, security)
		if err != nil {
			return err
		}
		address, options["rtsp_transport"] = *plain, "tcp"
	}
	C.connect_callbacks(c.demuxer.context, C.uintptr_t(c.handle))
	return c.demuxer.start(address.String(), nil, options)
}

func (c *connection) openWeb(address *url.URL, security *tls.Config) error {
	d, page := c.demuxer, &download{ctx: c.ctx, client: c.client, location: address.String()}
	if err := page.get(0, 0); err != nil {
		return err
	}
	// FFmpeg knows a playlist only by its name or its type, and servers give it all sorts.
	body := bufio.NewReader(page.ReadCloser)
	if start, _ := body.Peek(len("#EXTM3U")); string(start) == "#EXTM3U" {
		page.mimeType = "application/vnd.apple.mpegurl"
	}
	page.ReadCloser = struct {
		io.Reader
		io.Closer
	}{body, page.ReadCloser}
	native := page.native()
	d.context.pb, d.closeIO = native, func() { C.download_close(nil, native) }
	C.connect_callbacks(d.context, C.uintptr_t(c.handle))
	format, _ := d.probe(page.location)
	switch {
	case format == nil:
		return errors.New("it is not a video")
	case nameOf(format) == "dash" && address.Scheme == "https" && !security.InsecureSkipVerify:
		return errors.New("it is DASH, whose segments FFmpeg fetches without checking certificates")
	}
	c.sized = page.size > 0 && !slices.Contains(textFormats, nameOf(format)) && nameOf(format) != "mpjpeg"
	return d.start(page.location, format, map[string]string{
		"protocol_whitelist": "rtp,udp", "http_persistent": "0", "http_multiple": "0", "http_seekable": "0", "extension_picky": "0",
	})
}

func (d *download) native() *C.AVIOContext {
	return C.download_open(C.uintptr_t(cgo.NewHandle(d)), text(d.location), text(d.mimeType), C.bool(d.seekable))
}

//export actionrecDownload
func actionrecDownload(handle C.uintptr_t, address *C.char, options *C.AVDictionary) *C.AVIOContext {
	c := cgo.Handle(handle).Value().(*connection)
	location, encrypted := strings.CutPrefix(C.GoString(address), "crypto+")
	from, _ := strconv.ParseInt(lookUp(options, "offset"), 10, 64)
	to, _ := strconv.ParseInt(lookUp(options, "end_offset"), 10, 64)
	d := &download{ctx: c.ctx, client: c.client, location: location}
	err := d.get(from, to)
	if err == nil && encrypted {
		err = d.decrypt(lookUp(options, "key"), lookUp(options, "iv"))
	}
	if err != nil {
		c.failure = err
		return nil
	}
	return d.native()
}

//export actionrecSeek
func actionrecSeek(handle C.uintptr_t, offset C.int64_t, whence C.int) C.int64_t {
	d := cgo.Handle(handle).Value().(*download)
	switch {
	case whence == C.AVSEEK_SIZE:
		return C.int64_t(d.size)
	case whence != io.SeekStart:
		return -1
	case int64(offset) >= d.size:
		d.Close()
		d.ReadCloser = http.NoBody
	case d.get(int64(offset), 0) != nil:
		return -1
	}
	return offset
}

//export actionrecClose
func actionrecClose(handle C.uintptr_t) {
	cgo.Handle(handle).Value().(*download).Close()
	cgo.Handle(handle).Delete()
}

//export actionrecInterrupted
func actionrecInterrupted(handle C.uintptr_t) C.int {
	if cgo.Handle(handle).Value().(*connection).ctx.Err() != nil {
		return 1
	}
	return 0
}
