package cluster

import (
	"archive/zip"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"

	"go.temporal.io/api/enums/v1"

	"actionrec"
	"actionrec/internal/testserver"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAHundredThousandNamesStayFarInsideTemporalsLimits(t *testing.T) {
	names := 100_000
	if testing.Short() { // under the race detector, two child workflows are enough
		names = 20_000
	}
	server := Server{Address: testserver.Start(t).Address, Queue: "test", Log: slog.DiscardHandler}
	clips := make([]actionrec.Clip, names)
	for i := range clips {
		clips[i].Path = fmt.Sprintf("/data/kinetics400/train/playing the harmonica/%07d_000010_000020.mp4", i)
	}
	run := must(server.Submit(t.Context(), t.TempDir(), actionrec.ExtractJob{Recipe: actionrec.DefaultRecipe()}, clips, actionrec.BulkOptions{}))
	defer run.Close()
	archive := must(zip.OpenReader(run.ticket.in(jobFile)))
	defer archive.Close()

	var seen sync.Map
	nothing := func(_ context.Context, _ ticket, batch int) (actionrec.Summary, error) {
		clips, err := readEntry[[]actionrec.Clip](archive, strconv.Itoa(batch))
		for _, clip := range clips {
			seen.Store(clip.Path, true)
		}
		return actionrec.Summary{Made: len(clips)}, err
	}
	var worker sync.WaitGroup
	defer worker.Wait()
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	worker.Go(func() {
		must(0, server.serve(ctx, 32, nothing, func(context.Context, ticket) error { return nil }, func() {}))
	})
	told, distinct := 0, 0
	summary, _, err := run.Wait(ctx, func(done int) { told = done })
	for range seen.Range {
		distinct++
	}
	if err != nil || summary.Made != names || distinct != names || told == 0 {
		t.Fatalf("%+v, %d distinct, last told of %d, %v", summary, distinct, told, err)
	}

	// Only the job's own history grows with the names, so ten times that of this one must still be small.
	var measure func(id string, times int) (parts int)
	measure = func(id string, times int) (parts int) {
		events, bytes, largest := 0, 0, 0
		for history := run.client.GetWorkflowHistory(ctx, id, "", false, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT); history.HasNext(); events++ {
			event := must(history.Next())
			bytes, largest = bytes+event.Size(), max(largest, event.Size())
			if part := event.GetStartChildWorkflowExecutionInitiatedEventAttributes(); part != nil {
				parts += 1 + measure(part.WorkflowId, 1)
			}
		}
		// The server warns at 10,240 events, 10 MB and 256 kB, and refuses at five times that or more.
		if t.Logf("%s: %d events, %d bytes, the largest %d", id, events, bytes, largest); events*times > 10_240 || bytes*times > 10e6 || largest > 256e3 {
			t.Error("that is too large")
		}
		return parts
	}
	if parts := measure(run.ID, 10); parts != names/16_000+1 {
		t.Errorf("%d parts", parts)
	}
}

func TestRootsFollowLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, dir := range []string{"root/frames", "root-beside/deep", "second"} {
		must(0, os.MkdirAll(dir, 0o777))
	}
	must(0, os.WriteFile("root-beside/1.jpg", nil, 0o666))
	for link, target := range map[string]string{"door": "root", "root/out": "../root-beside/deep", "root/dangling": "../root-beside/new", "root/frames/1.jpg": "../../root-beside/1.jpg"} {
		must(0, os.Symlink(target, link))
	}
	roots, here := must(NewRoots([]string{"door", "second"})), must(filepath.Abs("."))
	must(0, os.Symlink(here+"/root", "root/absolute"))
	must(0, os.Symlink("../second", "root/across"))
	for path, inside := range map[string]bool{
		"root": true, "root/new/deeper.mp4": true, "door/a.mp4": true, "root/absolute/a.mp4": true, "root/across/a.mp4": true,
		".": false, "root-beside": false, "root/../root-beside/1.jpg": false, "root/out/new": false, "root/out/../1.jpg": false, "root/dangling": false, "root/frames": false,
	} {
		if err := roots.allow(here + "/" + path); (err == nil) != inside {
			t.Errorf("%s: %v", path, err)
		}
	}
	if roots.checkTree(here+"/root/frames") == nil || roots.checkTree(here+"/root/absent") != nil {
		t.Error("a link below a folder must be refused, and an absent folder passed")
	}
}
