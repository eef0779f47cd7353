module actionrec

go 1.26.0

require (
	github.com/google/renameio/v2 v2.0.2
	gocv.io/x/gocv v0.42.0
	golang.org/x/sys v0.51.0
)
