package serve

import (
	"io"
	"net/http/httptest"
	"testing"

	"actionrec/models"
)

func TestADownloadIsListedWhileItRuns(t *testing.T) {
	bar, terminal := io.Pipe()
	store := models.Store{Progress: func(string, int64) io.WriteCloser { return terminal }}
	downloads := WatchDownloads(&store)
	expect := func(want string) {
		t.Helper()
		w := httptest.NewRecorder()
		if err := downloads.list(w, nil); err != nil || w.Body.String() != want+"\n" {
			t.Errorf("%s, %v", w.Body, err)
		}
	}
	meter := store.Progress("weights", 10)
	go meter.Write(make([]byte, 4)) //nolint:errcheck // the terminal's bar gets the bytes
	if n, err := bar.Read(make([]byte, 10)); n != 4 {
		t.Fatal(n, err)
	}
	expect(`[{"name":"weights","done":4,"size":10}]`)
	meter.Close()
	expect(`[]`)
}
