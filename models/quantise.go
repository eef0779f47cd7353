package models

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"actionrec/internal/onnx"
)

// Ranges are the least and greatest values that an 8-bit graph keeps of each activation.
// A transformer finds its own on every run, so its ranges are empty, and not nil.
type Ranges map[string][2]float32

// InputActivation names the input's range. Without it, the first layer stays in float.
const InputActivation = "image"

// weightLimit keeps weights to 7 bits. Without VNNI, x86 adds pairs of products in
// 16 bits, and 2·255·64 is the most that fits; so every CPU gets the same sums.
const weightLimit = 64

// quantise rounds x to unsigned 8 bits and back, a pattern that ONNX Runtime fuses into integer operators.
func (b *builder) quantise(x value) value {
	limits, ok := b.ranges[x.limits]
	if b.ranges == nil || b.done() || (x.limits == InputActivation && !ok) {
		return x
	}
	low, high := min(limits[0], 0), max(limits[1], 0)
	if !ok || !(high > low) {
		b.fail("the recipe has no range for activation %s", x.limits)
		return value{}
	}
	x.scale = (high - low) / 255
	scale := onnx.Constant(b.out, x.name+"/scale", []float32{x.scale})
	zero := onnx.Constant(b.out, x.name+"/zero", []uint8{uint8(-low/x.scale + 0.5)})
	rounded := b.out.Node("QuantizeLinear", x.name+"/8", []string{x.name, scale, zero})
	x.name = b.out.Node("DequantizeLinear", x.name+"/rounded", []string{rounded, scale, zero})
	return x
}

// parameters writes a convolution's kernel and bias. For an 8-bit input they are
// integers, with a scale for each output channel.
func (b *builder) parameters(name string, kernel tensor, bias []float32, inputScale float32) []value {
	n := len(bias)
	if inputScale == 0 {
		return []value{
			{name: onnx.Constant(b.out, name+"/kernel", kernel.values, kernel.shape...)},
			{name: onnx.Constant(b.out, name+"/bias", bias, n)},
		}
	}
	roundedKernel, roundedBias := make([]int8, 0, len(kernel.values)), make([]int32, n)
	kernelScales, biasScales := make([]float32, n), make([]float32, n)
	for o, filter := range kernel.filters() {
		// A dead filter's scale must still let its bias fit 32 bits.
		scale := max(abs(bias[o])/inputScale/(1<<29), 1e-12)
		for _, weight := range filter {
			scale = max(scale, abs(weight)/weightLimit)
		}
		kernelScales[o], biasScales[o] = scale, scale*inputScale
		roundedBias[o] = int32(math.Round(float64(bias[o] / biasScales[o])))
		roundedKernel = appendRounded(roundedKernel, filter, kernel.shape[2]*kernel.shape[3], scale)
	}
	restore := func(rounded string, scales []float32, zeros ...string) value {
		inputs := append([]string{rounded, onnx.Constant(b.out, rounded+"/scale", scales, n)}, zeros...)
		return value{name: b.out.Node("DequantizeLinear", rounded+"/rounded", inputs, onnx.Int("axis", 0))}
	}
	return []value{
		restore(onnx.Constant(b.out, name+"/kernel", roundedKernel, kernel.shape...), kernelScales,
			onnx.Constant(b.out, name+"/kernel/zero", make([]int8, n), n)),
		restore(onnx.Constant(b.out, name+"/bias", roundedBias, n), biasScales),
	}
}

// appendRounded rounds a filter so that the errors of each input channel's taps add up to at
// most half a step (as in Guo et al., SQuant, 2022). Neighbouring pixels are alike, so those errors then cancel.
func appendRounded(dst []int8, filter []float32, taps int, scale float32) []int8 {
	misses := make([]float64, taps)
	for channel := range slices.Chunk(filter, taps) {
		for i, weight := range channel {
			exact := float64(weight / scale)
			dst, misses[i] = append(dst, int8(math.Round(exact))), exact-math.Round(exact)
		}
		rounded := dst[len(dst)-taps:]
		for total := floats.Sum(misses); math.Abs(total) > 0.5; total = floats.Sum(misses) {
			i, step := floats.MaxIdx(misses), 1.0
			if total < 0 {
				i, step = floats.MinIdx(misses), -1
			}
			rounded[i] = min(max(rounded[i]+int8(step), -weightLimit), weightLimit)
			misses[i] -= step
		}
	}
	return dst
}

func abs(x float32) float32 { return max(x, -x) }
