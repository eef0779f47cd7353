package flow

import (
	"encoding/binary"
	"image"
	"math"
	"slices"
)

// GreyLevel is how denseflow stores a displacement: round(255·(v + bound) / 2·bound), clamped, with ties to even.
func GreyLevel(v, bound float32) uint8 {
	return uint8(math.RoundToEven(255 * (float64(clamp(v, -bound, bound)) + float64(bound)) / (2 * float64(bound))))
}

// Grey returns the x and y flow as pictures of [GreyLevel].
func (f *Field) Grey(bound float32) (x, y *image.Gray) {
	picture := func(values []float32) *image.Gray {
		grey := image.NewGray(image.Rect(0, 0, f.Width, f.Height))
		for i, v := range values {
			grey.Pix[i] = GreyLevel(v, bound)
		}
		return grey
	}
	return picture(f.X), picture(f.Y)
}

// Packed returns red, green and blue for each pixel, as denseflow's PNG files hold them. Blue is 128 + 128·x/bound, and green the same
// for y, each with a bound that fits this field. Red is a quarter of x's bound down to the middle row, and of y's below it.
func (f *Field) Packed() []uint8 {
	pixels := make([]uint8, 3*len(f.X))
	middle := min(f.Height/2+1, f.Height) * f.Width
	for _, axis := range []struct {
		values         []float32
		side, channel  int
		redFrom, redTo int
	}{{f.X, f.Width, 2, 0, middle}, {f.Y, f.Height, 1, middle, len(f.X)}} {
		largest := min(max(slices.Max(axis.values), -slices.Min(axis.values)), float32(axis.side))
		quarter := min(int(math.Ceil(float64(largest)*128/127/4)), 255) | 1 // denseflow's is always odd
		for i, v := range axis.values {
			pixels[3*i+axis.channel] = uint8(math.RoundToEven(float64(clamp(128+v*(32/float32(quarter)), 0, 255))))
		}
		for i := axis.redFrom; i < axis.redTo; i++ {
			pixels[3*i] = uint8(quarter)
		}
	}
	return pixels
}

// Interleaved returns x and y for each pixel in turn: an array of shape (height, width, 2).
func (f *Field) Interleaved() []float32 {
	values := make([]float32, 2*len(f.X))
	for i := range f.X {
		values[2*i], values[2*i+1] = f.X[i], f.Y[i]
	}
	return values
}

// Flo returns the field as a Middlebury .flo file.
func (f *Field) Flo() []byte {
	file := append(make([]byte, 0, 12+8*len(f.X)), "PIEH"...)
	file = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(file, uint32(f.Width)), uint32(f.Height))
	file, _ = binary.Append(file, binary.LittleEndian, f.Interleaved()) // fails only for other types
	return file
}

// Wheel returns red, green and blue for each pixel. The hue is the direction, from red for right through
// yellow-green for down. A still pixel is white, and colour is full at the bound.
func (f *Field) Wheel(bound float32) []uint8 {
	pixels := make([]uint8, 3*len(f.X))
	for i, x := range f.X {
		sixths := float32(math.Atan2(float64(f.Y[i]), float64(x))) * 3 / math.Pi
		// The square root lets the slow motion of most video show.
		saturation := sqrt(min(sqrt(x*x+f.Y[i]*f.Y[i])/bound, 1))
		for channel, centre := range [3]float32{0, 2, -2} {
			distance := max(sixths-centre, centre-sixths)
			pixels[3*i+channel] = uint8(255.5 - 255*saturation*clamp(min(distance, 6-distance)-1, 0, 1))
		}
	}
	return pixels
}
