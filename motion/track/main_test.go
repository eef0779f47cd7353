//go:build matprofile

package track

import (
	"fmt"
	"os"
	"testing"

	"gocv.io/x/gocv"
)

func TestMain(m *testing.M) {
	code := m.Run()
	if open := gocv.MatProfile.Count(); open > 0 {
		fmt.Println(open, "Mats were left open")
		code = 1
	}
	os.Exit(code)
}
