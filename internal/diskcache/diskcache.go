// Package diskcache keeps values that can be computed again, a file each, and drops the least recently used past a limit.
package diskcache

import (
	"encoding/binary"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"actionrec/internal/atomicfile"
)

// A Cache is a folder that several processes may share. Keeping is only a saving, so nothing here fails. A nil one keeps nothing.
type Cache struct {
	Dir   string
	Limit int64 // in bytes, for all that is below Dir. Zero means none.

	lock sync.Mutex
	room int64 // what may be added before the folder is measured again
}

func (c *Cache) path(key string) string { return filepath.Join(c.Dir, key[:2], key) }

// Get returns nil for a value that is absent or damaged. A key is a digest in hex.
func (c *Cache) Get(key string) []byte {
	if c == nil {
		return nil
	}
	data, err := os.ReadFile(c.path(key))
	end := len(data) - crc32.Size
	if err != nil || end < 1 || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil
	}
	_ = os.Chtimes(c.path(key), time.Time{}, time.Now()) // a read-only folder drops nothing either
	return data[:end]
}

// Put keeps a value, unless the folder is read-only or full.
func (c *Cache) Put(key string, value []byte) {
	data := binary.LittleEndian.AppendUint32(slices.Clip(value), crc32.ChecksumIEEE(value))
	if c == nil || os.MkdirAll(filepath.Dir(c.path(key)), 0o777) != nil || atomicfile.WriteBytes(c.path(key), data) != nil || c.Limit == 0 {
		return
	}
	c.lock.Lock()
	defer c.lock.Unlock()
	if c.room -= onDisk(int64(len(data))); c.room < 0 {
		c.trim()
	}
}

// onDisk rounds a size up to whole blocks.
func onDisk(size int64) int64 { return (size + 4095) &^ 4095 }

// trim frees a tenth more than it must, so that a full cache is not measured again for each value.
func (c *Cache) trim() {
	type file struct {
		path string
		used time.Time
		size int64
	}
	var files []file
	var total int64
	_ = filepath.WalkDir(c.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				files, total = append(files, file{path, info.ModTime(), onDisk(info.Size())}), total+onDisk(info.Size())
			}
		}
		return nil // another process may be trimming too
	})
	if total > c.Limit {
		slices.SortFunc(files, func(a, b file) int { return a.used.Compare(b.used) })
		for ; total > c.Limit/10*9; files = files[1:] {
			_ = os.Remove(files[0].path)
			_ = os.Remove(filepath.Dir(files[0].path)) // only if it is empty
			total -= files[0].size
		}
	}
	// Others may be adding too, so it looks again before all the room is gone.
	c.room = min(c.Limit-total, c.Limit/10)
}
