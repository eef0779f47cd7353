package npy

import (
	"bytes"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

var bag = [][]float32{{0, 0.5, 1}, {1.5, 2, 2.5}}

func TestReadsWhatNumPyWrites(t *testing.T) {
	for _, name := range []string{"f2", "f4", "fortran"} {
		if got, err := ReadBag("testdata/" + name + ".npy"); err != nil || !reflect.DeepEqual(got, bag) {
			t.Errorf("%s: %v, %v", name, got, err)
		}
	}
}

func TestWritesWhatNumPyWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.npy")
	if err := Save(path, append(bag[0], bag[1]...), 2, 3); err != nil {
		t.Fatal(err)
	}
	bare := func(path string) string {
		data, _ := os.ReadFile(path)
		return string(data[:10]) + strings.NewReplacer(" ", "", ",", "").Replace(string(data[10:headerSize])) + string(data[headerSize:])
	}
	if rows, err := SavedRows(path, 3, []int{1}); bare(path) != bare("testdata/f4.npy") || err != nil || !reflect.DeepEqual(rows, bag[1:]) {
		t.Errorf("%q, rows %v, %v", bare(path), rows, err)
	}
}

func FuzzReadBag(f *testing.F) {
	good, _ := os.ReadFile("testdata/f4.npy")
	for _, seed := range [][]byte{good, good[:len(good)-4], bytes.Replace(good, []byte("(2, 3)"), []byte("(9,99)"), 1), nil} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		path := filepath.Join(t.TempDir(), "a.npy")
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadBag(path); err == nil && (len(got) == 0 || 2*len(got)*len(got[0]) > len(data) || bytes.Equal(data, good[:len(good)-4])) {
			t.Errorf("read %v", got)
		}
	})
}
