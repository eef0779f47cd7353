package decode

import (
	"bufio"
	"bytes"
	"context"
	"crypto/md5"
	"crypto/tls"
	"crypto/x509"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"net/textproto"
	"net/url"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/icholy/digest"
)

var eachPair = Plan{EveryFrame: true, Pairs: 1, Interval: 0.04, Grey: Size{ShortSide: 48}}

// receive returns a stream's samples of each pair, until it ends or has given the most.
func receive(t *testing.T, options StreamOptions, address string, most int) (samples []Sample, err error) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	parsed, _ := url.Parse(address)
	held, enough := 0, errors.New("enough")
	take := func() func() { held++; return func() { held-- } }
	err = options.Stream(parsed)(ctx, []Plan{eachPair}, Threads{Take: take}, func(s Sample) error {
		if held != 0 {
			t.Error("a sample came with a thread held")
		}
		if samples = append(samples, s); len(samples) == most {
			return enough
		}
		return nil
	})
	if err == enough { //nolint:errorlint // it must come back as it is
		return samples, nil
	}
	if err != nil && (!strings.HasPrefix(err.Error(), StreamName(parsed)+": ") || strings.Contains(err.Error(), "hunter2")) {
		t.Errorf("the error is %q", err)
	}
	return samples, err
}

// checkRun holds samples to consecutive frames from the given one, at 25 a second.
func checkRun(t *testing.T, samples []Sample, first, count int) {
	t.Helper()
	if len(samples) != count {
		t.Fatalf("%d samples, not %d", len(samples), count)
	}
	for i, s := range samples {
		if numberOf(s.Stack[0]) != first+i || numberOf(s.Stack[1]) != first+i+1 || math.Abs(s.Time-samples[0].Time-float64(i)/25) > 0.002 || (i > 0 && s.Gap[1] > 0) {
			t.Fatalf("sample %d has frames %d and %d at %.3f s, after gap %v", i, numberOf(s.Stack[0]), numberOf(s.Stack[1]), s.Time, s.Gap)
		}
	}
}

// serveRTSP plays each run of H.264 frames to one client, over TCP, and then hangs up. It stops listening after the last.
func serveRTSP(listener net.Listener, runs ...[][]byte) {
	defer listener.Close()
	for len(runs) > 0 {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		if answerRTSP(client) {
			sendRTP(client, runs[0])
			runs = runs[1:]
		}
		_ = client.Close()
	}
}

func answerRTSP(client net.Conn) (play bool) {
	const description = "v=0\r\no=- 0 0 IN IP4 127.0.0.1\r\ns=-\r\nt=0 0\r\nm=video 0 RTP/AVP 96\r\na=rtpmap:96 H264/90000\r\na=control:video\r\n"
	for requests := textproto.NewReader(bufio.NewReader(client)); ; {
		line, _ := requests.ReadLine()
		header, err := requests.ReadMIMEHeader()
		if err != nil {
			return false
		}
		method, _, _ := strings.Cut(line, " ")
		status, rest := "200 OK", "Session: 1\r\n\r\n"
		switch {
		case header.Get("Authorization") != "Basic bWU6aHVudGVyMg==":
			status, rest = "401 Unauthorized", "WWW-Authenticate: Basic realm=\"camera\"\r\n\r\n"
		case method == "DESCRIBE":
			rest = fmt.Sprintf("Content-Type: application/sdp\r\nContent-Length: %d\r\n\r\n%s", len(description), description)
		case method == "SETUP":
			rest = "Transport: RTP/AVP/TCP;unicast;interleaved=0-1\r\n" + rest
		}
		if fmt.Fprintf(client, "RTSP/1.0 %s\r\nCSeq: %s\r\n%s", status, header.Get("CSeq"), rest); method == "PLAY" {
			return true
		}
	}
}

func sendRTP(client io.Writer, frames [][]byte) {
	var sequence uint16
	for i, frame := range frames {
		for _, unit := range bytes.Split(frame, []byte{0, 0, 1})[1:] {
			sequence++
			unit = bytes.TrimRight(unit, "\x00")
			header, _ := binary.Append(nil, binary.BigEndian, struct {
				channel, length, kind, sequence uint16
				time, source                    uint32
			}{'$' << 8, uint16(12 + len(unit)), 0x8000 | 96, sequence, uint32(5000 + 3600*i), 1})
			_, _ = client.Write(append(header, unit...))
		}
	}
}

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	return listener
}

func TestRTSPReconnectsAndShowsTheGap(t *testing.T) {
	t.Parallel()
	listener, frames, drops := listen(t), accessUnits(t, 100), 0
	go serveRTSP(listener, frames[:50], frames[60:])
	address := "rtsp://me:hunter2@" + listener.Addr().String() + "/live"
	if _, err := receive(t, StreamOptions{}, strings.Replace(address, "me:", "you:", 1), 0); !errors.Is(err, ErrNoStream) || !strings.Contains(err.Error(), "401") {
		t.Errorf("with the wrong name: %v", err)
	}
	samples, err := receive(t, StreamOptions{Reconnect: time.Second, Dropped: func() { drops++ }}, address, 0)
	if !errors.Is(err, ErrStreamLost) || drops != 2 || len(samples) < 50 {
		t.Fatalf("%d samples, %d drops, and %v", len(samples), drops, err)
	}
	checkRun(t, samples[:49], 0, 49)
	checkRun(t, samples[49:], 75, 24) // from its first key frame
	if gap := samples[49].Gap; gap[0] != samples[48].Time || gap[1] != samples[49].Stack[0].Time || gap[1]-gap[0] < 0.25 {
		t.Errorf("the gap is %v, after %.2f s", gap, samples[48].Time)
	}
}

func TestALiveStreamMayChangeItsSize(t *testing.T) {
	t.Parallel()
	stream := read(t, joined(t, "a.ts", "-c:v libx264 -bf 0 -muxdelay 0", 1, "128x48", "256x96", "192x72"))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.Copy(w, bytes.NewBuffer(stream)) }))
	defer server.Close()
	samples, _ := receive(t, StreamOptions{}, server.URL, 0)
	checkRun(t, samples, 0, 74)
}

func segments(t *testing.T, frames int, options string) (dir string) {
	dir = t.TempDir()
	counter(25, frames, "-c:v libx264 -g 25 -sc_threshold 0 -hls_time 1 -hls_list_size 0 "+options).Write(t, filepath.Join(dir, "a.m3u8"))
	return dir
}

func TestLiveHLSIsPacedWhateverItsName(t *testing.T) {
	t.Parallel()
	mux, dir := http.NewServeMux(), segments(t, 100, "")
	var asked atomic.Int64
	mux.Handle("/", http.FileServer(http.Dir(dir)))
	mux.HandleFunc("/live", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXT-X-MEDIA-SEQUENCE:0\n")
		for i := range min(asked.Add(1)+2, 4) {
			fmt.Fprintf(w, "#EXTINF:1,\na%d.ts\n", i)
		}
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	start := time.Now()
	samples, err := receive(t, StreamOptions{}, server.URL+"/live", 90)
	if checkRun(t, samples, 0, 90); err != nil || time.Since(start).Seconds() < samples[89].Time {
		t.Errorf("%v, or it ran ahead of the clock", err)
	}
}

func TestRecordingsOnAWebServerPlayToTheirEnd(t *testing.T) {
	keys := t.TempDir()
	keyInfo := write(t, filepath.Join(keys, "info"), "/keys/key\n"+write(t, filepath.Join(keys, "key"), "sixteen  bytes !")+"\n")
	for name, options := range map[string]string{"plain": "", "encrypted": "-hls_key_info_file " + keyInfo, "ranges": "-hls_flags single_file -hls_segment_type fmp4"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			mux := http.NewServeMux()
			mux.Handle("/moved/", http.StripPrefix("/moved", http.FileServer(http.Dir(segments(t, 40, options)))))
			mux.Handle("/keys/", http.StripPrefix("/keys", http.FileServer(http.Dir(keys))))
			mux.Handle("/variant", http.RedirectHandler("/moved/a.m3u8", http.StatusFound))
			mux.HandleFunc("/all", func(w http.ResponseWriter, _ *http.Request) {
				fmt.Fprint(w, "#EXTM3U\n#EXT-X-STREAM-INF:BANDWIDTH=1\nvariant\n")
			})
			server := httptest.NewServer(mux)
			defer server.Close()
			// A busy machine may leave frames of a recording out.
			samples, err := receive(t, StreamOptions{Reconnect: time.Minute}, server.URL+"/all", 0)
			if err != nil || len(samples) == 0 || samples[len(samples)-1].Time < 1 {
				t.Fatalf("%d samples, and %v", len(samples), err)
			}
			for _, s := range samples {
				if math.Abs(25*s.Time-float64(numberOf(s.Stack[1]))) > 0.01 {
					t.Fatalf("frame %d is at %.2f s", numberOf(s.Stack[1]), s.Time)
				}
			}
		})
	}
}

func TestADownloadThatBreaksOffSaysSo(t *testing.T) {
	t.Parallel()
	file := read(t, counter(25, 50, "-c:v libx264").Write(t, filepath.Join(t.TempDir(), "a.ts")))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Length", fmt.Sprint(len(file)))
		_, _ = w.Write(file[:len(file)/2])
	}))
	defer server.Close()
	if _, err := receive(t, StreamOptions{}, server.URL, 0); !errors.Is(err, ErrStreamLost) {
		t.Error(err)
	}
}

func TestACameraMayAskForADigest(t *testing.T) {
	t.Parallel()
	stream := read(t, counter(25, 50, "-c:v libx264").Write(t, filepath.Join(t.TempDir(), "a.ts")))
	hash := func(text string) string { return fmt.Sprintf("%x", md5.Sum([]byte(text))) }
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, err := digest.ParseCredentials(r.Header.Get("Authorization"))
		if _, _, plain := r.BasicAuth(); plain {
			t.Error("the password was sent as it is")
		}
		if err != nil || answer.Response != hash(hash("me:camera:hunter2")+":once:"+hash("GET:/live?key=hunter2")) {
			w.Header().Set("WWW-Authenticate", `Digest realm="camera", nonce="once"`)
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		_, _ = w.Write(stream)
	}))
	defer server.Close()
	samples, _ := receive(t, StreamOptions{}, strings.Replace(server.URL, "//", "//me:hunter2@", 1)+"/live?key=hunter2", 0)
	checkRun(t, samples, 0, 49)
}

func TestCertificatesAreChecked(t *testing.T) {
	t.Parallel()
	secure := httptest.NewUnstartedServer(http.FileServer(http.Dir(segments(t, 25, ""))))
	secure.Config.ErrorLog = log.New(io.Discard, "", 0)
	secure.StartTLS()
	defer secure.Close()
	plain := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\n%s/a0.ts\n#EXT-X-ENDLIST\n", secure.URL)
	}))
	defer plain.Close()
	camera, frames := tls.NewListener(listen(t), secure.TLS), accessUnits(t, 25)
	go serveRTSP(camera, frames, frames, frames)
	roots := x509.NewCertPool()
	roots.AddCert(secure.Certificate())

	for _, address := range []string{secure.URL + "/a.m3u8?key=hunter2", plain.URL, "rtsps://me:hunter2@" + camera.Addr().String() + "/live"} {
		if _, err := receive(t, StreamOptions{}, address, 3); !errors.Is(err, ErrCertificate) {
			t.Errorf("%s: got %v", address, err)
		}
		if samples, err := receive(t, StreamOptions{Insecure: true}, address, 3); err != nil || len(samples) != 3 {
			t.Errorf("%s, unchecked: %d samples, and %v", address, len(samples), err)
		}
		// The certificate is for 127.0.0.1, and not for localhost.
		for name, trusted := range map[string]bool{"127.0.0.1": true, "localhost": false} {
			parsed, _ := url.Parse(address)
			c, err := connect(t.Context(), parsed, &tls.Config{RootCAs: roots, ServerName: name})
			if err == nil {
				c.close()
			}
			if _, wrongName := errors.AsType[x509.HostnameError](err); (err == nil) != trusted || wrongName == trusted {
				t.Errorf("%s as %s: got %v", address, name, err)
			}
		}
	}
}

func TestAPlaylistCannotNameAFile(t *testing.T) {
	t.Parallel()
	segment := filepath.Join(segments(t, 25, ""), "a0.ts")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nfile://%s\n#EXT-X-ENDLIST\n", segment)
	}))
	defer server.Close()
	if _, err := receive(t, StreamOptions{}, server.URL, 3); !errors.Is(err, ErrNoStream) {
		t.Error(err)
	}
}

func TestAStreamsNameHoldsNoSecret(t *testing.T) {
	for address, want := range map[string]string{
		"rtsp://me:hunter2@camera/live/1?key=hunter2":         "rtsp://camera/live/1",
		"rtsp://camera/cam/user=me&password=hunter2&ch=1.sdp": "rtsp://camera/cam/",
		"rtmps://camera/live/hunter2":                         "rtmps://camera",
	} {
		if parsed, _ := url.Parse(address); StreamName(parsed) != want {
			t.Errorf("%s is named %s", address, StreamName(parsed))
		}
	}
}
