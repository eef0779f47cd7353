package vec

import (
	"encoding/binary"
	"errors"
	"math"
)

// Rows are vectors that CBOR stores as one byte string, which reads far faster than an array
// of numbers. Each is its length and then its values, all in 32 bits and little-endian.
type Rows [][]float32

// MarshalBinary implements [encoding.BinaryMarshaler].
func (r Rows) MarshalBinary() (data []byte, err error) {
	for i := 0; i < len(r) && err == nil; i++ {
		data, err = binary.Append(binary.LittleEndian.AppendUint32(data, uint32(len(r[i]))), binary.LittleEndian, r[i])
	}
	return data, err
}

// UnmarshalBinary implements [encoding.BinaryUnmarshaler]. It refuses values that are not finite.
func (r *Rows) UnmarshalBinary(data []byte) error {
	for *r = nil; len(data) > 0; {
		if len(data) < 4 || int(binary.LittleEndian.Uint32(data)) >= len(data)/4 {
			return errors.New("a vector is cut short")
		}
		row := make([]float32, binary.LittleEndian.Uint32(data))
		for i := range row {
			row[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4+4*i:]))
		}
		if !Finite(row) {
			return errors.New("a vector holds values that are not finite")
		}
		*r, data = append(*r, row), data[4+4*len(row):]
	}
	return nil
}

// Finite reports whether x holds no NaN and no infinity.
func Finite(x []float32) bool {
	const exponent = 0xff << 23
	for _, value := range x {
		if math.Float32bits(value)&exponent == exponent {
			return false
		}
	}
	return true
}
