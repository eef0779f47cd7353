package decode

import (
	"cmp"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/url"
)

// tunnelled are the schemes that are another one inside TLS, with their usual ports.
var tunnelled = map[string]struct{ plain, port string }{"rtsps": {"rtsp", "322"}, "rtmps": {"rtmp", "443"}, "tls": {"tcp", "443"}}

// tunnel makes the TLS connection for FFmpeg, which would check no certificate, and returns
// a plain address on this machine that leads into it, once. It lasts as long as ctx.
func tunnel(ctx context.Context, address url.URL, security *tls.Config) (*url.URL, error) {
	scheme := tunnelled[address.Scheme]
	far, err := (&tls.Dialer{Config: security}).DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), scheme.port)))
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { _ = far.Close() })
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	go func() {
		near, err := listener.Accept()
		if listener.Close(); err != nil {
			return
		}
		// Either end's failure shows as the end of the stream.
		go func() { _, _ = io.Copy(far, near) }()
		_, _ = io.Copy(near, far)
		_ = near.Close()
	}()
	address.Scheme, address.Host = scheme.plain, listener.Addr().String()
	return &address, nil
}
