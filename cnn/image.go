package cnn

import "slices"

// An Image is one input: channel c of pixel (x, y) is Values[(c*Height+y)*Width+x].
type Image struct {
	Channels, Height, Width int
	Values                  []float32
}

// Reshape sets the size, and reuses the memory where it can. The values are then undefined.
func (m *Image) Reshape(channels, height, width int) {
	n := channels * height * width
	*m = Image{channels, height, width, slices.Grow(m.Values[:0], n)[:n]}
}

// Plane returns one channel.
func (m *Image) Plane(channel int) []float32 {
	n := m.Height * m.Width
	return m.Values[channel*n:][:n]
}

// Crop sets m to the centre square of src.
func (m *Image) Crop(src *Image, side int) {
	m.Reshape(src.Channels, side, side)
	left, top := (src.Width-side)/2, (src.Height-side)/2
	for c := range m.Channels {
		for y := range side {
			copy(m.Plane(c)[y*side:][:side], src.Plane(c)[(top+y)*src.Width+left:])
		}
	}
}

// Regroup sets m to src, whose channels are in runs of the given length, with the first of every run first, and so on.
// That turns frames that follow one another into an input whose channels come before time.
func (m *Image) Regroup(src *Image, run int) {
	m.Reshape(src.Channels, src.Height, src.Width)
	for c := range m.Channels {
		copy(m.Plane(c%run*(m.Channels/run)+c/run), src.Plane(c))
	}
}

// Stretch sets m to src resized bilinearly.
func (m *Image) Stretch(src *Image, height, width int) {
	m.Reshape(src.Channels, height, width)
	rows, columns := taps(height, src.Height), taps(width, src.Width)
	for c := range m.Channels {
		to, from := m.Plane(c), src.Plane(c)
		for y, row := range rows {
			top, bottom := from[row.first*src.Width:], from[row.second*src.Width:]
			for x, column := range columns {
				to[y*width+x] = row.mix(column.mix(top[column.first], top[column.second]), column.mix(bottom[column.first], bottom[column.second]))
			}
		}
	}
}

type tap struct {
	first, second int
	fraction      float32
}

func (t tap) mix(a, b float32) float32 { return a + (b-a)*t.fraction }

func taps(n, source int) []tap {
	all := make([]tap, n)
	for i := range all {
		position := max((float32(i)+0.5)*float32(source)/float32(n)-0.5, 0)
		first := int(position)
		all[i] = tap{first, min(first+1, source-1), position - float32(first)}
	}
	return all
}
