package report

import (
	"fmt"
	"image"
	"image/color"
	"io"
	"maps"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/palette"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"

	"actionrec/events"
	"actionrec/internal/output"
)

// A Band is one timeline in a picture. One with no length is a space.
type Band struct {
	Name       string
	Start, End float64
	Events     []events.Event
}

// TimelinesFile is the kind of the picture that [DrawTimelines] writes.
var TimelinesFile = output.PNG(func(string, image.Image) bool { return false })

// bands draws timelines from the top down, each event in its label's colour.
type bands struct {
	all     []Band
	unit    float64 // of the axis, in seconds
	colours map[string]color.Color
}

func (b bands) Plot(c draw.Canvas, p *plot.Plot) {
	x, y := p.Transforms(&c)
	for i, band := range b.all {
		row := float64(len(b.all) - 1 - i)
		fill := func(e events.Event) {
			// At least a pixel wide, so that a short event in a long recording shows.
			left, right := x(e.Start/b.unit), max(x(e.End/b.unit), x(e.Start/b.unit)+1)
			c.SetColor(b.colours[e.Label])
			c.Fill(vg.Rectangle{Min: vg.Point{X: left, Y: y(row - 0.45)}, Max: vg.Point{X: right, Y: y(row + 0.45)}}.Path())
		}
		if band.End > band.Start {
			fill(events.Event{Start: band.Start, End: band.End, Label: events.Background})
		}
		for _, e := range band.Events {
			if e.Label != events.Background {
				fill(e)
			}
		}
	}
}

// paint gives each label a hue, and makes its neighbours in the legend differ in shade too.
func (b *bands) paint() (labels []string) {
	b.colours = map[string]color.Color{}
	for _, band := range b.all {
		for _, e := range band.Events {
			b.colours[e.Label] = nil
		}
	}
	delete(b.colours, events.Background)
	labels = slices.Sorted(maps.Keys(b.colours))
	for i, label := range labels {
		b.colours[label] = palette.HSVA{H: math.Mod(0.58+float64(i)/float64(len(labels)), 1), S: 0.8 - 0.2*float64(i%2), V: 0.68 + 0.3*float64(i%2), A: 1}
	}
	b.colours[events.Background] = color.Gray{Y: 230}
	return append(labels, events.Background)
}

// shortened keeps the end of a name, which is where paths differ.
func shortened(name string, most int) string {
	letters := []rune(strings.Join(strings.Fields(name), " "))
	if len(letters) > most {
		return "…" + string(letters[len(letters)-most:])
	}
	return string(letters)
}

// DrawTimelines writes a PNG. Past some hundreds, the bands get thinner, and only some are named.
func DrawTimelines(w io.Writer, all []Band) error {
	const width, legendWidth, rowHeight, mostRows = 1100, 170, 16, 600 // in points
	b, longest, unit := bands{all: all, unit: 1}, 1.0, "seconds"
	var names plot.ConstantTicks
	for i, band := range all {
		if longest = max(longest, band.End); band.Name != "" && i%((len(all)-1)/mostRows+1) == 0 {
			names = append(names, plot.Tick{Value: float64(len(all) - 1 - i), Label: shortened(band.Name, 44)})
		}
	}
	if longest > 3*3600 {
		b.unit, unit = 3600, "hours"
	} else if longest > 5*60 {
		b.unit, unit = 60, "minutes"
	}
	labels, p, legend := b.paint(), plot.New(), plot.NewLegend()
	p.Add(b)
	p.X.Label.Text, p.X.Min, p.X.Max = fmt.Sprintf("Time (%s)", unit), 0, longest/b.unit
	p.Y.Tick.Marker, p.Y.Tick.Length, p.Y.Width, p.Y.Min, p.Y.Max = names, 0, 0, -0.5, float64(len(all))-0.5
	legend.Top, legend.Left, legend.XOffs, legend.Padding = true, true, 12, 2
	for _, label := range labels {
		legend.Add(shortened(label, 24), &plotter.Polygon{Color: b.colours[label]})
	}
	canvas := vgimg.New(width, vg.Length(60+rowHeight*min(max(len(all), len(labels)-2), mostRows)))
	whole := draw.Crop(draw.New(canvas), 6, 0, 6, -6)
	p.Draw(draw.Crop(whole, 0, -legendWidth, 0, 0))
	legend.Draw(draw.Crop(whole, width-legendWidth, 0, 0, 0))
	return output.EncodePNG(w, canvas.Image())
}
