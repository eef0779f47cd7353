version: "2"
linters:
  default: standard
  enable:
    - errorlint
    - misspell
    - nilerr
    - unconvert
    - unparam
    - wastedassign
  settings:
    errcheck:
      # Releasing something that was only read cannot lose data.
      exclude-functions:
        - (*os.File).Close
        - (*os.Root).Close
        - (io.Closer).Close
        - (io/fs.File).Close
        - (net.Listener).Close
        - (*archive/zip.ReadCloser).Close
        - (*debug/elf.File).Close
        - (*gocv.io/x/gocv.Mat).Close
        - (*gocv.io/x/gocv.ORB).Close
        - (*gocv.io/x/gocv.BFMatcher).Close
        - (*gocv.io/x/gocv.VideoCapture).Close
        - (*github.com/google/renameio/v2.PendingFile).Cleanup
        - (*github.com/yalue/onnxruntime_go.SessionOptions).Destroy
        - (*github.com/yalue/onnxruntime_go.Tensor[float32]).Destroy
        - os.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    staticcheck:
      dot-import-whitelist:
        - github.com/mmcloughlin/avo/build
        - github.com/mmcloughlin/avo/operand
formatters:
  enable:
    - gofmt
