package atomicfile

import (
	"bytes"
	"os"
	"path/filepath"
	"sync"
	"testing"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestADraftThatIsNeverFinishedLeavesNothingForLong(t *testing.T) {
	for name, start := range map[string]func(string) (*Draft, error){"unnamed": NewDraft, "hidden": newHiddenDraft} {
		dir := t.TempDir()
		path := filepath.Join(dir, "out")
		must(0, os.WriteFile(path, []byte("old"), 0o600))
		killed := must(start(path))
		must(killed.WriteString("a long draft"))
		killed.Close() // all that a kill does
		if string(must(os.ReadFile(path))) != "old" || (killed.hiddenName == "" && len(must(os.ReadDir(dir))) != 1) {
			t.Errorf("%s: the kill left a trace", name)
		}
		next := must(start(path))
		must(next.WriteString("new"))
		must(0, next.Commit())
		next.Discard()
		if string(must(os.ReadFile(path))) != "new" || len(must(os.ReadDir(dir))) != 1 || must(os.Stat(path)).Mode().Perm() != 0o600 {
			t.Errorf("%s: the folder holds %v", name, must(os.ReadDir(dir)))
		}
	}
}

func TestWritersOfOneHiddenDraftTakeTurns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	var writers sync.WaitGroup
	for letter := range byte(8) {
		writers.Go(func() {
			draft := must(newHiddenDraft(path))
			defer draft.Discard()
			for range 100 {
				must(draft.Write([]byte{letter}))
			}
			must(0, draft.Commit())
			if got := must(os.ReadFile(path)); !bytes.Equal(got, bytes.Repeat(got[:1], 100)) {
				t.Errorf("mixed: %v", got)
			}
		})
	}
	writers.Wait()
}
