package flow

import "image"

// A Field is a flow in pixels: the point (x, y) moves by X[y*Width+x] to the
// right and Y[y*Width+x] down.
type Field struct {
	Width, Height int
	X, Y          []float32
}

// NewField returns a field of zeros.
func NewField(width, height int) *Field {
	return &Field{width, height, make([]float32, width*height), make([]float32, width*height)}
}

// A Job asks for the flow from one frame to another, in a field of their size.
type Job struct {
	Field    *Field
	From, To *image.Gray
}

// NewJob returns a job with a new field.
func NewJob(from, to *image.Gray) Job { return Job{NewField(from.Rect.Dx(), from.Rect.Dy()), from, to} }
