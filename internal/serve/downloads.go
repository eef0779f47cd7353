package serve

import (
	"io"
	"net/http"
	"slices"
	"sync"

	"actionrec/models"
)

// Downloads are those under way. Requests share a network's download, so it belongs to the server and to none of them.
type Downloads struct {
	mutex   sync.Mutex
	running []*download
}

type download struct {
	Name string `json:"name"`
	Done int64  `json:"done"`
	Size int64  `json:"size"` // -1 where unknown

	all   *Downloads
	meter io.WriteCloser
}

// WatchDownloads follows a store's downloads, and still tells its Progress of them, which must be set.
func WatchDownloads(store *models.Store) *Downloads {
	all, progress := &Downloads{}, store.Progress
	store.Progress = func(name string, size int64) io.WriteCloser {
		d := &download{Name: name, Size: size, all: all, meter: progress(name, size)}
		all.mutex.Lock()
		defer all.mutex.Unlock()
		all.running = append(all.running, d)
		return d
	}
	return all
}

func (d *download) Write(data []byte) (int, error) {
	d.all.mutex.Lock()
	d.Done += int64(len(data))
	d.all.mutex.Unlock()
	return d.meter.Write(data)
}

func (d *download) Close() error {
	d.all.mutex.Lock()
	d.all.running = slices.DeleteFunc(d.all.running, func(other *download) bool { return other == d })
	d.all.mutex.Unlock()
	return d.meter.Close()
}

func (all *Downloads) list(w http.ResponseWriter, _ *http.Request) error {
	now := []download{}
	all.mutex.Lock()
	for _, d := range all.running {
		now = append(now, *d)
	}
	all.mutex.Unlock()
	return reply(w, now)
}
