package webhook

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

type log struct {
	sync.Mutex
	lines []string
}

func (l *log) add(line string) int {
	l.Lock()
	defer l.Unlock()
	l.lines = append(l.lines, line)
	return len(l.lines)
}

func start(t *testing.T, receive http.HandlerFunc) (*Hook, *log) {
	receiver, complaints := httptest.NewServer(receive), new(log)
	t.Cleanup(receiver.Close)
	hook, err := Start(receiver.URL+"/secret", func(err error) { complaints.add(err.Error()) })
	if err != nil {
		t.Fatal(err)
	}
	return hook, complaints
}

func TestFailuresAreRetriedInOrderAndReported(t *testing.T) {
	var got log
	hook, complaints := start(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch got.add(string(body)) {
		case 1:
			panic(http.ErrAbortHandler)
		case 2:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 4:
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		}
	})
	for _, body := range []string{"1", "2", "3"} {
		hook.Post([]byte(body))
	}
	hook.Close(time.Minute)
	if !slices.Equal(got.lines, []string{"1", "1", "1", "2", "3"}) {
		t.Errorf("received %q", got.lines)
	}
	if all := strings.Join(complaints.lines, "\n"); len(complaints.lines) != 2 || !strings.Contains(all, "302 Found; the message is dropped") || strings.Contains(all, "secret") {
		t.Errorf("complaints: %s", all)
	}
}

func TestAStuckReceiverStallsNothing(t *testing.T) {
	stuck := make(chan struct{})
	defer close(stuck)
	hook, complaints := start(t, func(http.ResponseWriter, *http.Request) { <-stuck })
	for range mostWaiting + 5 {
		hook.Post([]byte("{}"))
	}
	hook.Close(0)
	if all := strings.Join(complaints.lines, "\n"); !strings.Contains(all, "the oldest is dropped") || !strings.Contains(all, "were not delivered") {
		t.Errorf("complaints: %s", all)
	}
}
