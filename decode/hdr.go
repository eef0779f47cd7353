package decode

import (
	"math"
	"sync"
)

// A toneMap turns high dynamic range into what an ordinary screen shows, after ITU-R BT.2100 and BT.2408.
type toneMap struct {
	light [256]float32 // of each code, where 1 is white paper
	gamut [3][3]float32
	// ofScene means that light is the scene's, as in HLG, and not yet the screen's.
	ofScene bool
}

const (
	perceptual, hybridLog = 0, 1
	wideGamut, usualGamut = 0, 1
	paperWhite            = 203 // cd/m²
	hybridLogPeak         = 1000
)

var toneMaps = sync.OnceValue(func() *[2][2]toneMap {
	gamuts := [2][3][3]float32{
		wideGamut:  {{1.6605, -0.5876, -0.0728}, {-0.1246, 1.1329, -0.0083}, {-0.0182, -0.1006, 1.1187}}, // BT.2020 to BT.709
		usualGamut: {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
	}
	var maps [2][2]toneMap
	for g, gamut := range gamuts {
		maps[perceptual][g], maps[hybridLog][g] = toneMap{gamut: gamut}, toneMap{gamut: gamut, ofScene: true}
		for code := range 256 {
			maps[perceptual][g].light[code] = float32(perceptualLight(float64(code)/255) / paperWhite)
			maps[hybridLog][g].light[code] = float32(hybridLogScene(float64(code) / 255))
		}
	}
	return &maps
})

// perceptualLight returns the cd/m² of a PQ signal.
func perceptualLight(signal float64) float64 {
	const m1, m2, c1, c2, c3 = 2610.0 / 16384, 2523.0 / 32, 3424.0 / 4096, 2413.0 / 128, 2392.0 / 128
	root := math.Pow(signal, 1/m2)
	return 10000 * math.Pow(max(root-c1, 0)/(c2-c3*root), 1/m1)
}

// hybridLogScene returns the scene's light, up to 1, for an HLG signal.
func hybridLogScene(signal float64) float64 {
	const a, b, c = 0.17883277, 0.28466892, 0.55991073
	if signal <= 0.5 {
		return signal * signal / 3
	}
	return (math.Exp((signal-c)/a) + b) / 12
}

// A curve is a function of light from 0 to its top, in a table whose steps are finest in the dark.
type curve struct {
	top    float32
	values [4096]float32
}

func newCurve(top float64, f func(light float64) float64) *curve {
	c := &curve{top: float32(top)}
	for i := range c.values {
		root := float64(i) / float64(len(c.values)-1)
		c.values[i] = float32(f(top * root * root))
	}
	return c
}

func (c *curve) at(light float32) float32 {
	return c.values[int(math.Sqrt(float64(min(max(light/c.top, 0), 1)))*float64(len(c.values)-1)+0.5)]
}

// screenCode leaves light as it is up to a knee, rolls the highlights off, and applies a screen's gamma.
var screenCode = sync.OnceValue(func() *curve {
	return newCurve(4, func(light float64) float64 {
		const knee = 0.7
		if light > knee {
			light = knee + (1-knee)*math.Tanh((light-knee)/(1-knee))
		}
		return 255*math.Pow(light, 1/2.4) + 0.5
	})
})

// hybridLogGain takes the scene's light to the screen's, by the scene's luminance.
var hybridLogGain = sync.OnceValue(func() *curve {
	return newCurve(1, func(luminance float64) float64 { return hybridLogPeak * math.Pow(luminance, 0.2) / paperWhite })
})

// apply changes RGB pixels in place.
func (t *toneMap) apply(pixels []uint8) {
	code, gain := screenCode(), hybridLogGain()
	for i := 0; i+3 <= len(pixels); i += 3 {
		r, g, b := t.light[pixels[i]], t.light[pixels[i+1]], t.light[pixels[i+2]]
		if t.ofScene {
			k := gain.at(0.2627*r + 0.678*g + 0.0593*b)
			r, g, b = k*r, k*g, k*b
		}
		for channel, row := range &t.gamut {
			pixels[i+channel] = uint8(code.at(row[0]*r + row[1]*g + row[2]*b))
		}
	}
}
