package flow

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
