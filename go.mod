module actionrec

go 1.26.0

require (
	github.com/google/renameio/v2 v2.0.2
	github.com/nlpodyssey/safetensors v0.0.0-20250209183917-bfb01cc25f7c
	github.com/x448/float16 v0.8.4
	github.com/yalue/onnxruntime_go v1.27.0
	gocv.io/x/gocv v0.42.0
	golang.org/x/sync v0.25.0
	golang.org/x/sys v0.51.0
	gonum.org/v1/gonum v0.18.0
	google.golang.org/protobuf v1.36.12
)
