package serve

import (
	"bufio"
	"fmt"
	"io"
	"math"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// A rig is a server with few places, on pipes so that the clock can be a fake one. It answers with the size of the body.
type rig struct {
	t      *testing.T
	dialed chan net.Conn
	closed chan struct{}

	clients     sync.WaitGroup
	mutex       sync.Mutex
	inside, top int
}

const rigLobby, rigPlaces = 20, 4

func (g *rig) Accept() (net.Conn, error) {
	select {
	case c := <-g.dialed:
		return c, nil
	case <-g.closed:
		return nil, net.ErrClosed
	}
}
func (g *rig) Close() error   { close(g.closed); return nil }
func (g *rig) Addr() net.Addr { return &net.TCPAddr{} }

func (g *rig) count(change int) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	g.inside += change
	g.top = max(g.top, g.inside)
}

func withRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		g := &rig{t: t, dialed: make(chan net.Conn), closed: make(chan struct{})}
		s := &Server{lobby: newRoom(rigLobby, math.Inf(1)), admitted: newRoom(rigPlaces, safePace)}
		s.Complain = func(err error) { t.Error(err) }
		measure := s.admit(100<<20, func(w http.ResponseWriter, r *http.Request) error {
			g.count(1)
			defer g.count(-1)
			n, err := io.Copy(io.Discard, r.Body)
			if err != nil {
				return readFault(err)
			}
			return reply(w, n)
		})
		server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.fail(w, r, measure(w, r)) })}
		go server.Serve(g) //nolint:errcheck // it is closed below
		test(g)
		_ = server.Close()
		g.clients.Wait()
		time.Sleep(patience) // until the handlers have gone
		synctest.Wait()
		if g.top > rigPlaces || len(s.lobby.inside)+len(s.admitted.inside) > 0 {
			t.Errorf("%d were admitted at once, or a place was never given back", g.top)
		}
	})
}

// upload sends first bytes at once, and then a piece after each pause. The channel gets the status and the text.
func (g *rig) upload(size, first, piece int, pause time.Duration) <-chan string {
	client, server := net.Pipe()
	g.dialed <- server
	g.clients.Go(func() {
		_, err := fmt.Fprintf(client, "POST / HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%s", size, make([]byte, first))
		for sent := first; err == nil && sent < size; sent += piece {
			time.Sleep(pause)
			_, err = client.Write(make([]byte, min(piece, size-sent)))
		}
	})
	answer := make(chan string, 1)
	g.clients.Go(func() {
		defer client.Close() //nolint:errcheck // a pipe cannot fail to
		if response, err := http.ReadResponse(bufio.NewReader(client), nil); err == nil {
			text, _ := io.ReadAll(response.Body)
			answer <- fmt.Sprint(response.StatusCode, " ", string(text))
		}
		close(answer)
	})
	synctest.Wait()
	return answer
}

func (g *rig) expect(answer <-chan string, want string) {
	g.t.Helper()
	if got := <-answer; !strings.HasPrefix(got, want) {
		g.t.Errorf("got %q, not %q", got, want)
	}
}

const megabyte, busy, slowest = 1 << 20, `429 {"error":"the server is busy;`, `429 {"error":"the server is busy, and this upload was its slowest`

func TestTricklesKeepNobodyOut(t *testing.T) {
	for _, head := range []int{1, 2 * lobbyBytes} {
		withRig(t, func(g *rig) {
			slowLink := g.upload(300_000, 0, 500, 250*time.Millisecond) // 16 kbit/s, for 150 s
			for range 16 {
				time.Sleep(5 * time.Second)
				// Past the lobby, a trickle that has just begun looks faster than the slow link, so fewer come.
				for range map[bool]int{true: 3 * rigLobby, false: rigPlaces - 1}[head < lobbyBytes] {
					g.upload(megabyte, head, 1, 10*time.Second)
				}
				time.Sleep(5 * time.Second)
				g.expect(g.upload(megabyte, megabyte, 0, 0), "200 1048576")
			}
			g.expect(slowLink, "200 300000")
		})
	}
}

func TestAFullServerRefusesNewcomersAndKeepsSteadyUploads(t *testing.T) {
	withRig(t, func(g *rig) {
		var steady []<-chan string
		for range rigPlaces {
			steady = append(steady, g.upload(megabyte, lobbyBytes, 1000, 100*time.Millisecond))
		}
		time.Sleep(time.Minute)
		g.expect(g.upload(10, 10, 0, 0), busy)
		for _, answer := range steady {
			g.expect(answer, "200 1048576")
		}
	})
}

func TestOnlyTheSlowestIsDroppedAndOnlyForANewcomer(t *testing.T) {
	withRig(t, func(g *rig) {
		var slow []<-chan string
		for i := range rigPlaces {
			slow = append(slow, g.upload(lobbyBytes+20_000, lobbyBytes, 100*(i+1), time.Second))
		}
		time.Sleep(20*time.Second + time.Millisecond)
		g.expect(g.upload(10, 10, 0, 0), "200 10")
		g.expect(slow[0], slowest)
		for _, answer := range slow[1:] {
			g.expect(answer, "200 85536")
		}
		g.expect(g.upload(10, 1, 9, patience+time.Second), "400")
	})
}
