// Package reference reads, for tests, what scripts/references wrote.
package reference

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/nlpodyssey/safetensors"
)

// An Array is row-major.
type Array struct {
	Values []float32
	Width  int // the last dimension
}

// Rows returns views of the rows.
func (a Array) Rows() [][]float32 { return slices.Collect(slices.Chunk(a.Values, a.Width)) }

// Load returns the arrays of a file by name.
func Load(t testing.TB, path string) map[string]Array {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	file, err := safetensors.Deserialize(data)
	if err != nil {
		t.Fatal(err)
	}
	arrays := map[string]Array{}
	for _, named := range file.Tensors() {
		view := named.TensorView
		a := Array{make([]float32, view.DataLen()/4), int(view.Shape()[len(view.Shape())-1])}
		if _, err := binary.Decode(view.Data(), binary.LittleEndian, a.Values); err != nil {
			t.Fatal(err)
		}
		arrays[named.Name] = a
	}
	return arrays
}

// Seeded returns offset + gain·u for the same n values u in [-1, 1) as the script makes for that name.
func Seeded(name string, n int, offset, gain float32) []float32 {
	values, seed := make([]float32, n), uint64(crc32.ChecksumIEEE([]byte(name)))
	for i := range values {
		z := (uint64(i) + seed) * 0x9E3779B97F4A7C15
		z = (z ^ z>>30) * 0xBF58476D1CE4E5B9
		z = (z ^ z>>27) * 0x94D049BB133111EB
		values[i] = offset + gain*(float32(z>>40)/(1<<23)-1)
	}
	return values
}

// Distance returns the largest difference between two vectors, or infinity if their lengths differ or one holds NaN.
func Distance(x, y []float32) (largest float64) {
	if len(x) != len(y) {
		return math.Inf(1)
	}
	for i := range x {
		largest = max(largest, math.Abs(float64(x[i])-float64(y[i])))
	}
	if math.IsNaN(largest) {
		return math.Inf(1)
	}
	return largest
}
