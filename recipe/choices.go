package recipe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"actionrec/classify"
	"actionrec/flow"
	"actionrec/internal/cborcodec"
	"actionrec/models"
	"actionrec/motion"
	"actionrec/pooling"
	"actionrec/video"
)

// Choices are the common ways to vary the default recipe. The zero value is the default.
type Choices struct {
	// Preset names a set of choices, for the fields that are left at zero: see [Presets].
	Preset string
	// Classic starts from release 0.3.0's recipe, with 25 larger, whole frames, unless the preset is [Action].
	// So does a centre crop or an imported network, since published networks were trained on those.
	Classic bool
	// WholeFrame does not follow the action, for classes that depend on where something happens.
	WholeFrame bool
	// Frames and Flow name each stream's network, as NAME or NAME:LAYER,LAYER..., or are [NoStream].
	// Each layer is a stream of its own.
	Frames, Flow string
	// Motion lists the motion streams, with commas between: "histograms", "trajectories" and
	// "trajectory-words"; or is [NoStream]. The default is histograms, unless Flow is [NoStream].
	Motion string
	// LearnVocabulary leaves their vocabularies to be learnt from the training clips, in place of the shipped ones.
	LearnVocabulary bool
	Samples         int
	ExactSamples    bool   // never move a sample to a key frame
	Float           bool   // run the networks in float
	CentreCrop      bool   // shorter side 256, centre 224
	FlowPreset      string // see [flow.Preset]
	PaperStack      bool   // see [flow.PaperStacking]
	Pooling         pooling.Method
	// PoolingC and Eta are those of [pooling.Settings].
	PoolingC, Eta float64
	Negatives     int // the size of the negative bag
	// Classifier gets [DefaultGraph] for videos, unless it has a scheme or a graph, or NoGraph is set.
	Classifier Classifier
	NoGraph    bool
}

// NoStream leaves a stream out.
const NoStream = "none"

// The defaults of [Choices].
const (
	DefaultFrames  = "resnet50:pool5"
	DefaultFlow    = "resnet18:pool5"
	DefaultPooling = pooling.SVMP + "+" + pooling.Max // for videos
)

// UsualSide is that of the pictures that ImageNet's networks were trained on.
const UsualSide = 224

const usualShortSide = 256

// DefaultGraph plays down the directions in which clips of one class differ.
func DefaultGraph() classify.Graph {
	g := classify.DefaultGraph(classify.LDA)
	g.Lambda = 50
	return g
}

// Default returns two 8-bit streams on 12 samples of the box that holds the action, pooled by SVMP and by their maximum, and motion histograms.
func Default() Recipe {
	recipe, err := Choices{}.Recipe(context.Background(), models.Store{})
	if err != nil {
		panic(err) // the default needs nothing from the store
	}
	return recipe
}

// Recipe spells the choices out, with networks from the store.
func (c Choices) Recipe(ctx context.Context, store models.Store) (Recipe, error) {
	c, err := c.withPreset()
	if err != nil {
		return Recipe{}, err
	}
	published := c.CentreCrop || isImported(c.Frames) || isImported(c.Flow)
	if c.Classic = c.Classic || published; published && c.Preset == Action {
		return Recipe{}, errors.New("the preset action takes no centre crop and no imported network, which read whole frames")
	}
	c.Pooling = cmp.Or(c.Pooling, DefaultPooling)
	r := c.learning(cmp.Or(c.Samples, c.base().samples))
	r.NearKeyFrames, r.Follow = !c.ExactSamples, c.base().follow && !c.WholeFrame
	if k := &r.Classifier; !c.NoGraph && k.Scheme == classify.OneVersusRest && k.Graph == (classify.Graph{}) {
		k.Graph = DefaultGraph()
	}
	for _, choice := range []struct {
		network  string
		complete func(*Recipe, *Stream) error
	}{{cmp.Or(c.Frames, DefaultFrames), c.completeFrames}, {cmp.Or(c.Flow, DefaultFlow), c.completeFlow}} {
		if choice.network == NoStream {
			continue
		}
		name, layers, _ := strings.Cut(choice.network, ":")
		network, err := store.Find(ctx, name)
		if err != nil {
			return Recipe{}, err
		}
		s := Stream{Network: network}
		if c.CentreCrop {
			s.Crop = UsualSide
		}
		if err := choice.complete(&r, &s); err != nil {
			return Recipe{}, err
		}
		if !c.Float {
			s.Ranges = models.MeasuredRanges(name, string(s.Input))
		}
		for s.Layer = range strings.SplitSeq(cmp.Or(layers, network.Layers[0]), ",") {
			r.Streams = append(r.Streams, s)
		}
	}
	if err := c.addMotion(&r); err != nil {
		return Recipe{}, err
	}
	if len(r.Streams) == 0 {
		return Recipe{}, errors.New("at least one of the frames, the flow and the motion needs a stream")
	}
	r.Stop = c.earlyStop(r)
	return r, r.Validate()
}

func isImported(choice string) bool {
	name, _, _ := strings.Cut(choice, ":")
	return name != "" && name != NoStream && !slices.ContainsFunc(models.Catalogue(), func(n models.Listing) bool { return n.Name == name })
}

// learning returns a recipe with no streams yet.
func (c Choices) learning(samples int) Recipe {
	usual := pooling.Default()
	r := Recipe{Samples: samples, Negatives: c.Negatives, Classifier: c.Classifier}
	r.Pooling = pooling.Settings{Method: cmp.Or(c.Pooling, usual.Method), C: cmp.Or(c.PoolingC, usual.C), Eta: c.Eta}
	if r.Pooling.Method.Has(pooling.NSVMP) {
		r.Pooling.Positives = samples
	}
	return r
}

func (c Choices) completeFrames(_ *Recipe, s *Stream) error {
	s.Input = Frames
	switch n := s.Network; {
	case c.CentreCrop:
		// A network of another fixed size keeps the usual share of the frame.
		s.Crop = cmp.Or(min(n.Width, n.Height), UsualSide)
		s.Size.ShortSide = s.Crop * usualShortSide / UsualSide
	case n.Width > 0:
		s.Size = video.Size{Width: n.Width, Height: n.Height}
	default:
		s.Size = c.base().flow.Size
	}
	return nil
}

func (c Choices) completeFlow(r *Recipe, s *Stream) (err error) {
	r.Flow, s.Input, s.Gain = c.base().flow, FlowSummary, c.base().gain
	preset := "fast"
	if n := s.Network; n.Imported {
		if n.Channels%2 != 0 {
			return fmt.Errorf("network %s takes %d channels, but flow has two for each pair", n.Name, n.Channels)
		}
		s.Input, s.Gain, r.Flow.Pairs, preset = FlowStack, 0, n.Channels/2*n.Snippet.Span(), cmp.Or(n.FlowPreset, "opencv")
	}
	if c.CentreCrop || s.Network.Imported {
		r.Flow.Size = video.Size{ShortSide: usualShortSide}
	}
	if c.PaperStack {
		r.Flow.Stacking = flow.PaperStacking()
	}
	r.Flow.Solver, err = flow.Preset(cmp.Or(c.FlowPreset, preset))
	return err
}

const trajectoryWords = "trajectory-words"

// motionStreams are the names that [Choices.Motion] takes. Each has a shipped vocabulary of its name, or of its base's.
var motionStreams = map[string]Stream{
	"histograms":    {Input: Histograms, Vocabulary: &motion.Vocabulary{Encoding: motion.Fisher}},
	"trajectories":  {Input: Trajectories, Size: video.Size{ShortSide: 240}, Solver: flow.Fast(), Vocabulary: &motion.Vocabulary{Encoding: motion.Fisher}},
	trajectoryWords: {Input: Trajectories, Size: video.Size{ShortSide: 240}, Solver: flow.Fast(), Vocabulary: &motion.Vocabulary{Encoding: motion.BagOfWords}},
}

func (c Choices) addMotion(r *Recipe) (err error) {
	if c.Motion == NoStream || (c.Motion == "" && c.Flow == NoStream) {
		return nil
	}
	for name := range strings.SplitSeq(cmp.Or(c.Motion, string(Histograms)), ",") {
		name = strings.TrimSpace(name)
		s, known := motionStreams[name]
		if !known {
			return fmt.Errorf("no motion stream %q: choose among %s, or %s alone", name, strings.Join(slices.Sorted(maps.Keys(motionStreams)), ", "), NoStream)
		}
		if s.Input == Histograms {
			s.Dense, name = c.base().dense, c.base().vocabulary
		}
		if s.Vocabulary = new(*s.Vocabulary); s.ReadsFlow() && r.Flow == (Flow{}) {
			err = c.completeFlow(r, &Stream{})
		}
		if err == nil && !c.LearnVocabulary {
			s.Vocabulary, err = shippedVocabulary(name + ".cbor")
		}
		if err != nil {
			return err
		}
		r.Streams = append(r.Streams, s)
	}
	return nil
}

func shippedVocabulary(file string) (*motion.Vocabulary, error) {
	data, err := models.Vocabularies.ReadFile("vocabularies/" + file)
	v := new(motion.Vocabulary)
	return v, cmp.Or(err, cborcodec.Decode(data, v))
}
