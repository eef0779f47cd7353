package diskcache

import (
	"bytes"
	"fmt"
	"os"
	"testing"
	"time"
)

func TestTheLeastRecentlyUsedGoPastTheLimit(t *testing.T) {
	key, value := func(i int) string { return fmt.Sprintf("%04x", i) }, bytes.Repeat([]byte{7}, 8000)
	for limit, want := range map[int64]string{0: "0123456789", 5 * 8192: "0789"} {
		c := Cache{Dir: t.TempDir(), Limit: limit}
		for i := range 10 {
			c.Put(key(i), value)
			_ = os.Chtimes(c.path(key(i)), time.Time{}, time.Unix(int64(1+i), 0))
			c.Get(key(0))
		}
		kept := ""
		for i := range 10 {
			if bytes.Equal(c.Get(key(i)), value) {
				kept += fmt.Sprint(i)
			}
		}
		if kept != want {
			t.Errorf("with a limit of %d, it kept %s", limit, kept)
		}
	}
}

func TestADamagedValueIsAbsent(t *testing.T) {
	c := Cache{Dir: t.TempDir()}
	for _, damaged := range [][]byte{nil, make([]byte, 4), make([]byte, 9), []byte("valuf1234")} {
		c.Put("abcd", []byte("value"))
		if string(c.Get("abcd")) != "value" || os.WriteFile(c.path("abcd"), damaged, 0o666) != nil || c.Get("abcd") != nil {
			t.Errorf("%q passes", damaged)
		}
	}
}
