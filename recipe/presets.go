package recipe

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"actionrec/models"
	"actionrec/pooling"
)

const quick, classicQuickSamples = "quick", 14

var presets = map[string]Choices{
	Action:     {},
	Classic:    {Classic: true},
	quick:      {Frames: "resnet18", Flow: NoStream, Motion: string(Histograms)},
	"accurate": {Classic: true, Frames: models.XCLIP, Flow: NoStream, Motion: string(Histograms)},
	"paper": {
		Classic: true, Frames: "vgg16:fc6,pool5", Flow: "vgg16:fc6,pool5", Motion: NoStream, CentreCrop: true, FlowPreset: "opencv", PaperStack: true,
		Pooling: "svmp+nsvmp", PoolingC: pooling.Paper().C, Eta: pooling.Paper().Eta, Classifier: Classifier{EqualWeights: true}, NoGraph: true,
	},
}

// Presets lists the values of [Choices.Preset].
func Presets() []string { return slices.Sorted(maps.Keys(presets)) }

func (c Choices) withPreset() (Choices, error) {
	p, known := presets[c.Preset]
	if !known && c.Preset != "" {
		return Choices{}, fmt.Errorf("no preset %q: choose %s", c.Preset, strings.Join(Presets(), ", "))
	}
	if c.Classic = (c.Classic || p.Classic) && c.Preset != Action; c.Classic && c.Preset == quick {
		p.Samples = classicQuickSamples
	}
	c.Frames, c.Flow, c.Motion = cmp.Or(c.Frames, p.Frames), cmp.Or(c.Flow, p.Flow), cmp.Or(c.Motion, p.Motion)
	c.Samples, c.FlowPreset = cmp.Or(c.Samples, p.Samples), cmp.Or(c.FlowPreset, p.FlowPreset)
	c.CentreCrop, c.PaperStack = c.CentreCrop || p.CentreCrop, c.PaperStack || p.PaperStack
	c.Pooling, c.PoolingC, c.Eta = cmp.Or(c.Pooling, p.Pooling), cmp.Or(c.PoolingC, p.PoolingC), cmp.Or(c.Eta, p.Eta)
	c.Classifier.EqualWeights, c.NoGraph = c.Classifier.EqualWeights || p.Classifier.EqualWeights, c.NoGraph || p.NoGraph
	return c, nil
}
