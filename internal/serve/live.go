package serve

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"image/jpeg"
	"math"
	"net/http"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"actionrec"
	"actionrec/decode"
	"actionrec/internal/stream"
	"actionrec/video"
)

// Limits on a frame from the page, which sends far smaller ones.
const (
	maxFrameBytes                 = 1 << 20
	leastFrameSide, mostFrameSide = 64, 1280
)

// parseFrame reads the time in seconds, as a little-endian float64, and then a JPEG.
// Go's decoder takes it, so that no frame can crash the server.
func parseFrame(data []byte) (*video.RGB, float64, error) {
	if len(data) < 8 {
		return nil, 0, errors.New("it is too short")
	}
	seconds, file := math.Float64frombits(binary.LittleEndian.Uint64(data)), data[8:]
	size, err := jpeg.DecodeConfig(bytes.NewReader(file))
	switch {
	case err != nil:
		return nil, 0, err
	case min(size.Width, size.Height) < leastFrameSide || max(size.Width, size.Height) > mostFrameSide || !(math.Abs(seconds) < 1e12):
		return nil, 0, fmt.Errorf("it needs a time, and sides of %d to %d px", leastFrameSide, mostFrameSide)
	}
	picture, err := jpeg.Decode(bytes.NewReader(file))
	if err != nil {
		return nil, 0, err
	}
	return video.RGBOf(picture), seconds, nil
}

// live takes the camera's frames over a WebSocket. It confirms each, so that the page
// can keep them from queueing on a slow network, and sends a moment for each sample.
func (s *Server) live(w http.ResponseWriter, r *http.Request) error {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return nil //nolint:nilerr // Accept has answered
	}
	defer socket.CloseNow() //nolint:errcheck // nothing is left to send
	socket.SetReadLimit(maxFrameBytes)
	ctx, left := context.WithCancel(r.Context())
	defer left()
	send := func(m message) error {
		timed, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		err := wsjson.Write(timed, socket, m)
		if err != nil {
			left()
		}
		return err
	}
	next := func(context.Context) (*video.RGB, float64, error) {
		timed, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		_, data, err := socket.Read(timed)
		if err != nil {
			left()
			return nil, 0, err
		}
		picture, seconds, err := parseFrame(data)
		if err != nil {
			return nil, 0, badRequest(fmt.Errorf("a frame cannot be read: %w", err))
		}
		return picture, seconds, send(message{Kind: "taken"})
	}
	// A browser cannot read why a handshake was refused, so refusals come as messages.
	chosen, err := s.choose(r)
	if err == nil && !s.watching.TryAcquire(1) {
		err = errBusy
	}
	if err == nil {
		err = chosen.Watch(ctx, decode.Pictures(next), actionrec.SlideOptions{NoReject: s.NoReject, Pictures: true, Tell: func(u actionrec.Update) error {
			m, err := s.momentOf(u).with(stream.Preview{Flow: u.Flow})
			if err != nil {
				return err
			}
			return send(m)
		}})
		s.watching.Release(1)
	}
	if send(message{Kind: "error", Error: s.explain(ctx, err).Error()}) == nil {
		_ = socket.Close(websocket.StatusNormalClosure, "") // it is closed either way
	}
	return nil
}
